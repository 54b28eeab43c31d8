"""DSH's store of MCP connections. The headless host never writes it, so the bridge suite does."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harness.drivers.witness.server import Witness

STORE = "storages/mcp_connector.json"


def connection(witness: "Witness", **fields: Any) -> dict[str, Any]:
    """A witness as DSH Desktop would store it: mappings where ACP has lists, and the token apart from the headers."""
    entry: dict[str, Any] = {"serverName": witness.name, "enabled": True}
    if witness.transport == "stdio":
        return (
            entry
            | {"transport": "stdio", "command": witness.command, "args": witness.args, "env": witness.env}
            | fields
        )
    transport = "sse" if witness.transport == "sse" else "streamable-http"
    auth = {"mode": "bearer", "bearerToken": witness.token}
    return entry | {"transport": transport, "url": witness.url, "headers": {}, "auth": auth} | fields


def store_of(connections: Mapping[str, Any]) -> dict[str, Any]:
    return {STORE: {"tables": {"connections": connections}}}


@dataclass
class Connected:
    """What was put into the store: a witness for each transport, and what the engine must and must not get."""

    witnesses: dict[str, "Witness"] = field(default_factory=dict)
    wanted: list[dict[str, Any]] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)
