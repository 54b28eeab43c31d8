"""Read the state of a host that is not ours. Nothing here prompts, resumes or changes anything."""

import json
from typing import Any
from urllib.parse import urlencode

from harness.drivers.host.client import EXPORT_ROUTE
from harness.drivers.ui.attached import AttachedPage
from harness.evidence.attached import ExportStatus, PresetState
from harness.system.errors import RpcError

# The host shows a live session's rows but not its header.
ASSUMED_HEADER = {"type": "session", "version": 4, "createdAt": 0, "delegationDepth": 0, "isSeeded": False}


async def presets(page: AttachedPage) -> list[PresetState]:
    listed = (await page.rpc("agentPresets/list"))["presets"]
    return [PresetState(preset["id"], str(preset.get("broken") or "")) for preset in listed]


async def sessions(page: AttachedPage) -> list[Any]:
    return list((await page.rpc("session/list", {"_request": {}}))["items"])


async def export_status(page: AttachedPage, session: Any) -> ExportStatus:
    name = session["sessionId"]
    status, _ = await page.fetch(f"{EXPORT_ROUTE}?{urlencode({'sessionId': name})}", method="HEAD")
    if status == 200:
        return ExportStatus(name, status)
    last = (session.get("projections") or {}).get("asOfSeq", 0)
    request = {"address": {"kind": "session", "sessionId": name}, "throughSeq": last, "maxMessages": last + 1}
    try:
        history = await page.rpc("session/page", {"request": request})
    except RpcError as error:
        return ExportStatus(name, status, reason=error.reason)
    rows = [ASSUMED_HEADER | {"id": name}, *(record["event"] for record in history["records"])]
    return ExportStatus(name, status, rows=tuple(json.dumps(row).encode() + b"\n" for row in rows))
