"""What an RPC to the host looks like, and its answer."""

import json
import uuid
from typing import Any

from harness.system.errors import RpcError


def rpc_envelope(method: str, arguments: dict[str, Any]) -> dict[str, Any]:
    return {"type": "client-request", "rpcId": str(uuid.uuid4()), "method": method, "payload": {"args": arguments}}


def rpc_value(method: str, status: int, body: str) -> Any:
    """A refusal usually comes with status 200."""
    try:
        result = json.loads(body)["result"]
    except (ValueError, LookupError, TypeError):
        raise RpcError(method, f"http-{status}", body[:500]) from None
    if not result["ok"]:
        raise RpcError(method, result["error"].get("code", ""), result["error"].get("message", ""))
    return result.get("value")
