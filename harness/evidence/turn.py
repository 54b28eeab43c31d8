"""One prompt and all that came of it."""

from dataclasses import dataclass, field
from typing import Literal

from harness.evidence.model import ModelRequest
from harness.session_log import LoggedTurn


@dataclass(frozen=True)
class Asked:
    """An approval that the user was asked for, or a question. `answer` is None if the user gave none."""

    kind: Literal["approval", "question"]
    text: str
    answer: bool | list[str] | None = None


@dataclass(frozen=True)
class Subagent:
    """`report` is the message by which the host told the parent of its end."""

    session: str
    requests: list[ModelRequest]
    report: str = ""


@dataclass(frozen=True)
class Turn:
    """`logged` is the host's account. `requests` are those of the host and of any engine, without titles."""

    session: str
    preset: str | None
    prompt: str
    logged: LoggedTurn
    requests: list[ModelRequest]
    started: float
    ended: float
    asked: list[Asked] = field(default_factory=list)
    subagents: list[Subagent] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.logged.text

    @property
    def native_requests(self) -> list[ModelRequest]:
        return [request for request in self.requests if request.party == "host"]

    @property
    def tools(self) -> tuple[str, ...] | None:
        """The tools that the host offered its model, or None if it asked no model."""
        return self.native_requests[0].tools if self.native_requests else None


@dataclass(frozen=True)
class CommandRun:
    """A slash command. `error` is its own refusal, and `crash` a throw or a malformed result.

    `turn` is the one that it started, if any, and `requests` are those of a compaction.
    """

    line: str
    outcome: Literal["success", "error", "crash", "unknown"]
    text: str
    turn: Turn | None = None
    asked: list[Asked] = field(default_factory=list)
    requests: list[ModelRequest] = field(default_factory=list)
