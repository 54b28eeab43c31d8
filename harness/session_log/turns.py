"""Fold rows into turns and tool calls. Nothing here refuses a row: a damaged log is read as far as it makes sense."""

from collections.abc import Callable
from dataclasses import dataclass, field
from json import dumps
from typing import Any

from harness.session_log.events import Events
from harness.session_log.values import Row, as_list, as_object, as_text, text_of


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

    def settle(self, result: Row, error: Any, line: int, keep: int | None) -> None:
        self.result, self.result_line = text_of(result.get("content"))[:keep], line
        self.is_error = result.get("isError") is True
        self.error_code = as_text(as_object(error).get("code")) or None


def result_in(data: Row) -> Row:
    """The result that a tool/result row holds. Before format 4 it is the message's only block."""
    message = as_object(data.get("message"))
    return message if "toolCallId" in message else as_object(next(iter(as_list(message.get("content"))), None))


@dataclass(slots=True)
class LoggedTurn:
    """One turn. `ending` is None while it is open, and `tools` when no request was logged up to then.

    `started_by` is the source of its first message: `user`, or for example `subagent-settled`.
    """

    number: int
    line: int
    prompts: list[str] = field(default_factory=list)
    text: str = ""
    ending: str | None = None
    error: str = ""
    tools: tuple[str, ...] | None = None
    calls: list[LoggedCall] = field(default_factory=list)
    started_by: str = ""


class Transcript:
    """Takes rows one at a time, through `readers`. Of each text it keeps the first `keep` characters, or all."""

    def __init__(self, keep: int | None = None) -> None:
        self.selected_preset: str | None = None
        self.events = Events(keep)
        self._keep = keep
        self._turns: list[LoggedTurn] = []
        self._turn = LoggedTurn(0, 0)
        self._said: list[str] = []
        self._waiting: dict[str, LoggedCall] = {}
        self.readers: dict[str, Callable[[Row, int], None]] = {
            **self.events.readers,
            "agent-preset/selected": self._preset,
            "turn/start": self._turn_start,
            "turn/end": self._turn_end,
            "request/header": self._request,
            "user/message": self._prompt,
            "assistant/message": self._reply,
            "tool/call": self._call,
            "tool/result": self._result,
            "tool/ptc-dispatch-start": self._nested_call,
            "tool/ptc-dispatch": self._nested_result,
            "tool/code-dispatch-start": self._nested_call,
            "tool/code-dispatch": self._nested_result,
        }

    def add(self, row: Row, line: int) -> None:
        # A replacement rewrites what the model sees from then on; it is not something that happened.
        if (read := self.readers.get(as_text(row.get("type")))) and type(row.get("surfaceOp")) is not dict:
            read(as_object(row.get("data")), line)

    def turns(self) -> list[LoggedTurn]:
        self._turn.text = "\n".join(self._said)[: self._keep]
        return self._turns

    def preset(self, header: Row) -> str | None:
        """The header keeps the preset that the session was created with, even after the picker changed it."""
        return self.selected_preset or as_text(header.get("agentPreset")) or None

    def _preset(self, data: Row, line: int) -> None:
        self.selected_preset = as_text(data.get("agentPreset"))

    def _turn_start(self, data: Row, line: int) -> None:
        turns, number = self.turns(), data.get("turn")
        self._turn = LoggedTurn(number if type(number) is int else len(turns) + 1, line, tools=self._turn.tools)
        self._said = []
        turns.append(self._turn)

    def _turn_end(self, data: Row, line: int) -> None:
        reason = as_object(data.get("reason"))
        self._turn.ending = as_text(reason.get("kind")) or "unknown"
        if "error" in reason:
            error = as_text(reason["error"]) or as_text(as_object(reason["error"]).get("message"))
            self._turn.error = error[: self._keep]

    def _request(self, data: Row, line: int) -> None:
        offered = as_list(as_object(data.get("header")).get("tools"))
        names = tuple([as_text(tool.get("name")) for tool in offered if type(tool) is dict])
        if names != self._turn.tools:
            self._turn.tools = names

    def _prompt(self, data: Row, line: int) -> None:
        source = as_text(as_object(data.get("source")).get("kind"))[: self._keep]
        self._turn.started_by = self._turn.started_by or source
        if source == "user":
            self._turn.prompts.append(text_of(data.get("content"))[: self._keep])

    def _reply(self, data: Row, line: int) -> None:
        if said := text_of(as_object(data.get("message")).get("content")):
            self._said.append(said[: self._keep])

    def _call(self, data: Row, line: int) -> None:
        self._turn.calls.append(self._start(data.get("callId"), data, line))

    def _nested_call(self, data: Row, line: int) -> None:
        root = self._waiting.get(as_text(data.get("rootCallId")))
        (root.nested if root else self._turn.calls).append(self._start(data.get("subCallId"), data, line))

    def _start(self, call_id: Any, data: Row, line: int) -> LoggedCall:
        arguments = data.get("arguments")
        text = arguments if type(arguments) is str else dumps(arguments, ensure_ascii=False)
        call = LoggedCall(as_text(call_id), as_text(data.get("name")), text[: self._keep], line)
        self._waiting[call.id] = call
        return call

    def _result(self, data: Row, line: int) -> None:
        result = result_in(data)
        self._settle(result.get("toolCallId"), result, data.get("error"), line)

    def _nested_result(self, data: Row, line: int) -> None:
        self._settle(data.get("subCallId"), data, data.get("error"), line)

    def _settle(self, call_id: Any, result: Row, error: Any, line: int) -> None:
        if call := self._waiting.pop(as_text(call_id), None):
            call.settle(result, error, line, self._keep)
