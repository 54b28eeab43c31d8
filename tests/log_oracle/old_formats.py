"""Rewrite a log of format 4 as DSH 0.1.5 (format 3) or 0.1.2 (format 0) would have stored it."""

import copy
from collections.abc import Iterator
from itertools import count
from typing import Any

from harness.session_log import SessionLog
from harness.session_log.values import Row, text_of
from tests.log_oracle.numbering import renumbered

_PLUGIN_OF_SOURCE = {
    "system-prompt": "@deepseek-ai/dsh-system-prompt",
    "runtime-context": "@deepseek-ai/dsh-system-prompt",
    "compact-checkpoint": "compact",
    "time-context": "time-context",
    "dsh-session-title-llm": "dsh-session-title-llm",
}
_TYPES_AFTER_3 = ("developer/message", "job/", "working-directory/")
_TYPES_AFTER_0 = ("system/message", "subagent/catalog", "image/offload", "workspace/", "plugin:")
_FIELDS_AFTER_0 = {
    "request/context": "systemPromptUpdate",
    "session/end-seed": "inherited",
    "session/title-llm-request": "reasoningEffort",
    "session-log-deepseek/delivery-accepted": "sessionFormatVersion",
    "tool/ptc-dispatch": "meta",
}


def in_format_3(log: SessionLog) -> SessionLog:
    rows = [row for row in copy.deepcopy(log.rows) if not row["type"].startswith(_TYPES_AFTER_3)]
    for row in rows:
        data = row["data"]
        for message in (data, data.get("message", {}), *data.get("inserted", []), *data.get("messages", [])):
            if "role" in message:
                _to_old_message(message)
        if "sessionFormatVersion" in data:
            data["sessionFormatVersion"] = 3
    return SessionLog.from_rows(log.header | {"version": 3}, renumbered(rows))


def _to_old_message(message: Row) -> None:
    kind = message["source"]["kind"]
    if plugin := _PLUGIN_OF_SOURCE.get(kind) or kind.partition("plugin:")[2]:
        message["source"] |= {"kind": "plugin", "plugin": plugin}
    if message["role"] == "tool":
        block = {name: message.pop(name) for name in ("toolCallId", "content", "isError")}
        message |= {"role": "user", "content": [{"type": "tool-result", **block}]}


def in_format_0(log: SessionLog) -> SessionLog:
    rows: list[Row] = []
    system, marker, spare_seqs = "", None, count(10**6)
    for row in in_format_3(log).rows:
        kind, data = row["type"], row["data"]
        if kind == "system/message":
            system = text_of(data["message"]["content"])
        elif kind == "request/header":
            data["header"]["system"] = system
        elif "stream" in data:
            chunks = [_chunk_row(entry, data, spare_seqs) for entry in data.pop("stream")]
            rows += [chunk for chunk, _ in chunks]
            row["sourceEventSeqs"] = [span for _, span in chunks]
        elif data.get("inherited"):
            marker = len(rows)
        if type(operation := row.get("surfaceOp")) is dict:
            row["surfaceOp"] = {"op": "replace", "start": operation["startSeq"], "end": operation["endSeq"]}
        data.pop(_FIELDS_AFTER_0.get(kind), None)
        if not kind.startswith((*_TYPES_AFTER_0, "assistant/attempt")):
            rows.append(row | {"type": kind.replace("tool/ptc-", "tool/code-")})
    rows = renumbered(rows)
    header = {name: value for name, value in log.header.items() if name != "isSeeded"} | {"version": 0}
    return SessionLog.from_rows(header | ({} if marker is None else {"seedLength": rows[marker]["seq"]}), rows)


def _chunk_row(entry: Row, reply: Row, spare_seqs: Iterator[int]) -> tuple[Row, Any]:
    """The row for one entry of a reply's stream, and the seqs that it takes up."""
    place = {"turn": reply["turn"], "step": reply["step"]}
    seqs = [next(spare_seqs) for _ in entry.get("texts") or entry.get("args") or [entry]]
    if entry["type"] == "chunk":
        data = {**place, "chunk": entry["chunk"]}
        return {"type": "assistant/chunk", "seq": seqs[0], "time": entry["time"], "data": data}, seqs[0]
    envelope = {"type": entry.pop("type"), "seq0": seqs[0], "time0": entry.pop("time0")}
    return envelope | {"data": place | entry}, [seqs[0], seqs[-1]]
