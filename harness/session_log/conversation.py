"""What it takes to play a session again: its presets, prompts and model replies, and the traces of its plugins."""

import contextlib
from collections import deque
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from harness.session_log.findings import Refusal
from harness.session_log.sources import LogSource
from harness.session_log.unpack import Unpacker
from harness.session_log.values import Row, as_list, as_object, as_text, decode, text_of, well_formed
from harness.session_log.writers import named_plugin

_RENAMED_PRESETS = {"code": "ptc"}
_KEPT_OF_A_RESULT = 8000


@dataclass
class LoggedReply:
    """`calls` holds each tool's name and its arguments as JSON text."""

    text: str
    calls: list[tuple[str, str]]


@dataclass
class Exchange:
    """One turn. `ending` is None if the log stops in it. `resumed` means that the host loaded the session before it."""

    number: int
    resumed: bool
    prompts: list[str] = field(default_factory=list)
    replies: list[LoggedReply] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    ending: str | None = None
    error: Row = field(default_factory=dict)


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
        self._resumed = False

    @property
    def created_with(self) -> str:
        return _todays_preset(self.header.get("agentPreset")) or "standard"

    @property
    def preset(self) -> str:
        return self.switched_to or self.created_with

    def read(self, source: LogSource) -> None:
        with source.open() as (file, packed), contextlib.suppress(Refusal):
            for line in chain.from_iterable(Unpacker(file, packed=packed)):
                with contextlib.suppress(ValueError, RecursionError):
                    self._add(as_object(decode(well_formed(line))))

    def _add(self, row: Row) -> None:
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
            self.turns.append(Exchange(self.turn_count, self._resumed))
            self._resumed = False
        elif self.turns and type(row.get("surfaceOp")) is not dict:
            self._add_to_turn(self.turns[-1], kind, data)

    def _add_to_turn(self, turn: Exchange, kind: str, data: Row) -> None:
        content = as_list(as_object(data.get("message")).get("content"))
        if kind == "user/message":
            source = as_object(data.get("source"))
            if source.get("kind") == "user":
                turn.prompts.append(text_of(data.get("content")))
            elif source.get("kind") == "skill-catalog":
                for entry in map(as_object, as_list(source.get("entries"))):
                    self.skills[as_text(entry.get("name"))] = as_text(entry.get("description"))
        elif kind == "assistant/message":
            calls = [_call(block) for block in map(as_object, content) if block.get("type") == "tool-call"]
            turn.replies.append(LoggedReply(text_of(content), calls))
        elif kind == "tool/result":
            # Before format 4 the result is inside the message's only block.
            text = text_of(content) or text_of(as_object(next(iter(content), None)).get("content"))
            turn.results.append(text[:_KEPT_OF_A_RESULT])
        elif kind == "turn/end":
            reason = as_object(data.get("reason"))
            turn.ending, turn.error = as_text(reason.get("kind")), as_object(reason.get("error"))


def _call(block: Row) -> tuple[str, str]:
    return as_text(block.get("name")), as_text(block.get("arguments"))


def _todays_preset(logged: Any) -> str:
    return _RENAMED_PRESETS.get(as_text(logged), as_text(logged))
