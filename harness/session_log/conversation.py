"""What it takes to play a session again: its presets, prompts and model replies, and the traces of its plugins."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

from harness.session_log.events import BY_COMMAND, Events, LoggedEvent
from harness.session_log.rows import lenient_rows
from harness.session_log.sources import LogSource
from harness.session_log.turns import LoggedCall, result_in
from harness.session_log.values import Row, as_list, as_object, as_text, text_of
from harness.session_log.writers import named_plugin

_RENAMED_PRESETS = {"code": "ptc"}
_KEPT_OF_A_RESULT = 8000


@dataclass
class LoggedReply:
    text: str
    calls: list[LoggedCall]


@dataclass
class Exchange:
    """One turn. `ending` is None if the log stops in it. `resumed` means that the host loaded the session before it.

    `commands` ran before it. `events` are its approvals, its sub-agents and the compactions that no command asked for.
    """

    number: int
    resumed: bool
    prompts: list[str] = field(default_factory=list)
    replies: list[LoggedReply] = field(default_factory=list)
    commands: list[LoggedEvent] = field(default_factory=list)
    events: list[LoggedEvent] = field(default_factory=list)
    started_by: str = ""
    ending: str | None = None
    error: Row = field(default_factory=dict)

    @property
    def calls(self) -> list[LoggedCall]:
        return [call for reply in self.replies for call in reply.calls]


class Conversation:
    """Keeps the last `most_turns` turns. Like a Transcript, it takes a damaged log as far as it makes sense."""

    def __init__(self, most_turns: int) -> None:
        self.header: Row = {}
        self.turns: deque[Exchange] = deque(maxlen=most_turns)
        self.turn_count = 0
        self.switched_to: str | None = None
        self.tools: set[str] = set()
        self.providers: set[str] = set()
        self.plugins: set[str] = set()
        self.skills: dict[str, str] = {}
        # Those after the last turn's start.
        self.commands: deque[LoggedEvent] = deque(maxlen=most_turns)
        self._resumed = False
        self._events = Events(_KEPT_OF_A_RESULT)
        self._waiting: dict[str, LoggedCall] = {}

    @property
    def created_with(self) -> str:
        return _todays_preset(self.header.get("agentPreset")) or "standard"

    @property
    def preset(self) -> str:
        return self.switched_to or self.created_with

    def read(self, source: LogSource) -> None:
        for line, row in lenient_rows(source):
            self._add(row, line)

    def _add(self, row: Row, line: int) -> None:
        kind, data = as_text(row.get("type")), as_object(row.get("data"))
        if plugin := named_plugin(row):
            self.plugins.add(plugin)
        if kind == "session":
            self.header = self.header or row
        elif kind == "agent-preset/selected":
            self.switched_to = _todays_preset(data.get("agentPreset"))
        elif kind == "session/end-seed":
            self._resumed = not data.get("inherited")
        elif kind == "request/header":
            header = as_object(data.get("header"))
            self.tools.update(as_text(as_object(tool).get("name")) for tool in as_list(header.get("tools")))
            self.providers.add(as_text(as_object(header.get("config")).get("provider")))
        elif kind == "turn/start":
            self.turn_count += 1
            self.turns.append(Exchange(self.turn_count, self._resumed, commands=list(self.commands)))
            self._resumed, self._waiting = False, {}
            self.commands.clear()
        elif read := self._events.readers.get(kind):
            read(data, line)
            if self._events.all:
                self._place(self._events.all.pop())
        elif self.turns and type(row.get("surfaceOp")) is not dict:
            self._add_to_turn(self.turns[-1], kind, data, line)

    def _place(self, event: LoggedEvent) -> None:
        if event.kind == "command":
            self.commands.append(event)
        elif self.turns and event.name != BY_COMMAND:
            self.turns[-1].events.append(event)

    def _add_to_turn(self, turn: Exchange, kind: str, data: Row, line: int) -> None:
        content = as_list(as_object(data.get("message")).get("content"))
        if kind == "user/message":
            source = as_object(data.get("source"))
            turn.started_by = turn.started_by or as_text(source.get("kind"))
            if source.get("kind") == "user":
                turn.prompts.append(text_of(data.get("content")))
            elif source.get("kind") == "skill-catalog":
                for entry in map(as_object, as_list(source.get("entries"))):
                    self.skills[as_text(entry.get("name"))] = as_text(entry.get("description"))
        elif kind == "assistant/message":
            calls = [_call(block, line) for block in map(as_object, content) if block.get("type") == "tool-call"]
            self._waiting |= {call.id: call for call in calls}
            turn.replies.append(LoggedReply(text_of(content), calls))
        elif kind == "tool/result":
            result = result_in(data)
            if call := self._waiting.pop(as_text(result.get("toolCallId")), None):
                call.settle(result, data.get("error"), line, _KEPT_OF_A_RESULT)
        elif kind == "turn/end":
            reason = as_object(data.get("reason"))
            turn.ending, turn.error = as_text(reason.get("kind")), as_object(reason.get("error"))


def _call(block: Row, line: int) -> LoggedCall:
    return LoggedCall(as_text(block.get("id")), as_text(block.get("name")), as_text(block.get("arguments")), line)


def _todays_preset(logged: Any) -> str:
    return _RENAMED_PRESETS.get(as_text(logged), as_text(logged))
