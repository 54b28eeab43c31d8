"""What a session holds beside its turns and calls: commands, approvals, compactions and sub-agents."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from harness.session_log.values import Row, as_object, as_text, text_of

Kind = Literal["command", "approval", "compaction", "subagent"]
BY_COMMAND = "by command"


@dataclass(slots=True)
class LoggedEvent:
    """`outcome` is None while the event has not ended, and always for a sub-agent, whose own log tells.

    | kind       | id          | name      | input             | result         |
    | command    | its own     | its name  | the text after it | what it showed |
    | approval   | the call's  | the tool  | the reason        |                |
    | compaction | its own     | its cause |                   | the summary    |
    | subagent   | its session | its label |                   |                |
    """

    kind: Kind
    line: int
    id: str
    name: str
    input: str = ""
    outcome: str | None = None
    result: str = ""


class Events:
    """Takes rows one at a time, through `readers`. Of each text it keeps the first `keep` characters, or all."""

    def __init__(self, keep: int | None = None) -> None:
        self.all: list[LoggedEvent] = []
        self._keep = keep
        self._open: dict[tuple[Kind, str], LoggedEvent] = {}
        self.readers: dict[str, Callable[[Row, int], None]] = {
            "command/run": self._command,
            "command/done": self._command_done,
            "approval/asked": self._approval,
            "approval/decided": self._decision,
            "compaction/start": self._compaction,
            "compaction/summary": self._summary,
            "compaction/end": self._compaction_end,
            "subagent/catalog": self._subagent,
        }

    def _command(self, data: Row, line: int) -> None:
        key, name, text = self._texts(data, "commandId", "name", "args")
        self._begin(key, LoggedEvent("command", line, key, name, text.strip()))

    def _command_done(self, data: Row, line: int) -> None:
        key, outcome, text = self._texts(data, "commandId", "kind", "text")
        if event := self._open.pop(("command", key), None):
            event.outcome, event.result = outcome or "unknown", text

    def _approval(self, data: Row, line: int) -> None:
        key, call, tool, reason = self._texts(data, "id", "callId", "toolName", "reason")
        self._begin(key, LoggedEvent("approval", line, call, tool, reason))

    def _decision(self, data: Row, line: int) -> None:
        key, outcome = self._texts(data, "id", "outcome")
        if event := self._open.pop(("approval", key), None):
            event.outcome = outcome or "unknown"

    def _compaction(self, data: Row, line: int) -> None:
        key, command = self._texts(data, "compactionId", "sourceCommandId")
        self._begin(key, LoggedEvent("compaction", line, key, BY_COMMAND if command else "automatic"))

    def _summary(self, data: Row, line: int) -> None:
        (key,) = self._texts(data, "compactionId")
        if event := self._open.get(("compaction", key)):
            event.result = text_of(data.get("summary"))[: self._keep]

    def _compaction_end(self, data: Row, line: int) -> None:
        key, error = self._texts(data, "compactionId", "error")
        if event := self._open.pop(("compaction", key), None):
            error = error or self._texts(as_object(data.get("error")), "message")[0]
            event.outcome, event.result = ("error", error) if "error" in data else ("success", event.result)

    def _subagent(self, data: Row, line: int) -> None:
        child, label = self._texts(data, "childId", "label")
        self.all.append(LoggedEvent("subagent", line, child, label))

    def _begin(self, key: str, event: LoggedEvent) -> None:
        self._open[event.kind, key] = event
        self.all.append(event)

    def _texts(self, data: Row, *keys: str) -> list[str]:
        return [as_text(data.get(key))[: self._keep] for key in keys]
