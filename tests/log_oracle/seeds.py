"""The sound logs that are then damaged."""

import json

from harness.drivers.host.home import write_files
from harness.drivers.llm.answers import call, http_error
from harness.drivers.rig import Rig
from harness.session_log import SessionLog
from harness.session_log.header import CURRENT_FORMAT
from harness.system.errors import Unavailable
from tests.log_oracle.old_formats import in_format_0, in_format_3
from tests.log_oracle.rare_rows import rare_logs


async def record_logs(rig: Rig) -> list[SessionLog]:
    """Have the host write sessions with tool calls, a retry, an error, a fork, a compaction and code mode."""
    write_files(rig.home.workspace, {"oracle.txt": "hello"})
    tools = await rig.session("standard")
    await tools.turn("Read it", call("read", {"file_path": "oracle.txt"}, text="Reading."), call("missing"), "Done.")
    if (version := (await tools.stored_log()).header.get("version")) != CURRENT_FORMAT:
        cause = f"this host writes format {version}, and the rules are those of format {CURRENT_FORMAT}"
        raise Unavailable("log.oracle", cause, "run this test on the default host")
    await tools.turn("Fail twice", http_error(500), http_error(400))
    fork = rig.adopt((await rig.rpc("session/fork", {"request": {"sessionId": tools.id}}))["sessionId"])
    await fork.turn("Go on alone")

    compacted = await rig.session("standard")
    await compacted.turn("Say much", "Much. " * 200)
    await compacted.turn("Say more")
    await rig.rpc("commands/execute", {"agentId": compacted.id, "line": "/compact", "submittedAttachments": []})

    code = await rig.session("standard")
    await code.select_preset("ptc")
    program = {"code": 'return await tools.read({file_path: "oracle.txt"})', "description": "Read"}
    await code.turn("Read it by code", call("run_code", program), "Done.")
    return [await session.stored_log() for session in (tools, fork, compacted, code)]


def seed_logs(recorded: list[SessionLog]) -> list[SessionLog]:
    """The recorded logs and the rare rows, in formats 4, 3 and 0."""
    logs = [*map(_renamed, recorded), *rare_logs()]
    return [*logs, *map(in_format_3, logs), *map(in_format_0, logs)]


def _renamed(log: SessionLog) -> SessionLog:
    """The host reads a session from disk only if it is not live."""
    text = json.dumps([log.header, *log.rows])
    header, *rows = json.loads(text.replace(log.header["id"], f"copy-of-{log.header['id']}"))
    return SessionLog.from_rows(header, rows)
