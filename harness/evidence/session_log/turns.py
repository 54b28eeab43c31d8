"""Fold rows into turns and tool calls."""

import json
from dataclasses import dataclass, field

from harness.evidence.session_log.values import Row, as_list, as_object, as_text, text_of


@dataclass(slots=True)
class LoggedCall:
    """A tool call and its result. `result` is None while it has none; `nested` holds the calls that its code made."""

    id: str
    name: str
    arguments: str
    line: int
    result: str | None = None
    is_error: bool = False
    error_code: str | None = None
    result_line: int | None = None
    nested: list["LoggedCall"] = field(default_factory=list)


@dataclass(slots=True)
class LoggedTurn:
    """One turn. `ending` is None while it is open, and `tools` when no request was logged up to then."""

    number: int
    line: int
    prompts: list[str] = field(default_factory=list)
    text: str = ""
    ending: str | None = None
    error: str = ""
    tools: tuple[str, ...] | None = None
    calls: list[LoggedCall] = field(default_factory=list)


def fold_turns(rows: list[tuple[int, Row]]) -> list[LoggedTurn]:
    turns: list[LoggedTurn] = []
    tools = None
    calls: dict[str, LoggedCall] = {}
    for line, row in rows:
        kind, data = row.get("type"), as_object(row.get("data"))
        if kind == "turn/start":
            number = data.get("turn")
            turns.append(LoggedTurn(number if type(number) is int else len(turns) + 1, line, tools=tools))
        if not turns or row.get("surfaceOp", "append") != "append":
            continue
        turn = turns[-1]
        if kind == "user/message" and as_object(data.get("source")).get("kind") == "user":
            turn.prompts.append(text_of(data.get("content")))
        elif kind == "assistant/message":
            said = text_of(as_object(data.get("message")).get("content"))
            turn.text = "\n".join(filter(None, [turn.text, said]))
        elif kind == "request/header":
            offered = as_list(as_object(data.get("header")).get("tools"))
            turn.tools = tools = tuple(as_text(as_object(tool).get("name")) for tool in offered)
        elif kind == "turn/end":
            reason = as_object(data.get("reason"))
            turn.ending = as_text(reason.get("kind")) or "unknown"
            turn.error = as_text(as_object(reason.get("error")).get("message"))
        elif kind == "tool/call":
            arguments = data.get("arguments")
            arguments = arguments if type(arguments) is str else json.dumps(arguments, ensure_ascii=False)
            call = LoggedCall(as_text(data.get("callId")), as_text(data.get("name")), arguments, line)
            calls[call.id] = call
            turn.calls.append(call)
        elif kind == "tool/result":
            result = as_object(data.get("message"))
            if "toolCallId" not in result:
                result = as_object(next(iter(as_list(result.get("content"))), None))
            if answered := calls.pop(as_text(result.get("toolCallId")), None):
                answered.result, answered.result_line = text_of(result.get("content")), line
                answered.is_error = result.get("isError") is True
                answered.error_code = as_text(as_object(data.get("error")).get("code")) or None
    return turns
