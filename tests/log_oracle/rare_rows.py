"""Logs, built by hand, with the rows that a short session with a scripted model does not produce."""

import copy

from harness.session_log import SessionLog
from harness.session_log.rules.progress import NOT_STARTED_TEXT
from harness.session_log.values import Row
from tests.log_oracle.builder import ROUTE, START, LogBuilder, text_block

_IMAGE = {"attachmentId": "sha256:00", "mediaType": "image/png", "bytes": 1, "width": 1, "height": 1}
_GOAL = {"id": "goal", "revision": 1, "objective": "Finish", "phase": "active", "maxGoalRounds": 3}
_HOOK = {"turn": 1, "point": "Stop", "handlerId": "hook"}
_TEAM = {"version": 1, "teamId": "team"}
_FEATURE_ROWS: dict[str, Row] = {
    "approval/asked": {"id": "ask", "toolName": "bash"},
    "approval/decided": {"id": "ask", "outcome": "rejected"},
    "goal/change": {"kind": "goal/change", "version": 1, "operation": "create", "goal": _GOAL}
    | {"roundsStarted": 0, "createdAt": START, "updatedAt": START},
    "hook/invoked": {**_HOOK, "dialect": "codex"},
    "hook/result": {**_HOOK, "decision": "allow", "durationMs": 1.5},
    "model/selection": ROUTE,
    "plan/mode": {"active": True},
    "plugin:example/note": {"text": "A plugin's own record"},
    "schedule/change": {"version": 1, "operation": "create"}
    | {"schedule": {"id": "once", "kind": "at", "prompt": "Wake", "scheduledAt": "2026-01-01T00:00:00.000Z"}},
    "subagent/catalog": {"version": 0, "childId": "child", "childCreatedAt": START, "mode": "one-shot"},
    "subagent/descriptor": {"version": 3, "mode": "continuable", "provider": "spawn", "label": "helper"},
    "subagent/model-selection-policy": {"allowedModels": [ROUTE]},
    "team/message/delivered": {**_TEAM, "messageId": "note", "targetId": "b"},
    "team/message/queued": _TEAM
    | {
        "message": {"id": "note", "senderId": "a", "senderName": "A", "targetId": "b", "delivery": "quiet"}
        | {"content": [text_block("Hello")]}
    },
    "tool-workflow/run-start": {"runId": "run", "name": "flow"},
    "tool-workflow/run-end": {"runId": "run", "stopReason": "completed"},
}


def rare_logs() -> list[SessionLog]:
    return [_rewrites(), _features()]


def _rewrites() -> SessionLog:
    log = LogBuilder("rewrites")
    prompt = log.start_turn("Look at this")
    picture = log.user({"type": "image", "attachment": _IMAGE})
    log.add("image/offload", {"targets": [{"seq": picture, "imageIndexes": [0]}]})
    header = log.request("read", "write")
    change = log.message("developer", {"kind": "tool-registry"}, {"type": "tool-addition", "toolName": "write"})
    log.add("developer/message", {**log.at, "message": change, "headerSeq": header}, surfaceOp="append")
    result = log.result(log.call("read", {"file_path": "a.txt"}), "A long text")
    log.next_step()
    shadow = {"shadowedRange": {"start": result, "end": result}, "shadowedSeqs": [result], "shadowedTokenCount": 3}
    log.add("compaction/prune", shadow)
    pruned = copy.deepcopy(log.rows[result]["data"])
    pruned["message"]["content"] = [text_block("A")]
    log.add("tool/result", pruned, **_replacing(result))
    log.system("Be briefer.", **_replacing(prompt - 1))
    call = log.call("write", {}, started=False)
    error = {"name": "ToolNotStartedError", "code": "TOOL_NOT_STARTED"}
    log.result(call, NOT_STARTED_TEXT, error=error, id=f"interrupted-tool-result-{call}-{log.seq}")
    log.end_turn("interrupted")
    log.add("session/end-seed", {})
    log.start_turn("Go on")
    log.call("read", {})
    return log.log()


def _replacing(seq: int) -> Row:
    return {"surfaceOp": {"op": "replace", "startSeq": seq, "endSeq": seq}, "sourceEventSeqs": [seq]}


def _features() -> SessionLog:
    log = LogBuilder("features")
    log.start_turn("Use everything")
    log.user(text_block("Remember this"), source={"kind": "plugin:example"})
    for row_type, data in _FEATURE_ROWS.items():
        log.add(row_type, copy.deepcopy(data), **({"ignorable": True} if row_type.startswith("plugin:") else {}))
    log.end_turn("aborted", reason={"kind": "user"})
    return log.log()
