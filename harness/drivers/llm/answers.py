"""What the scripted model can do with one request."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, TypedDict, Unpack

from harness.evidence.model import ModelRequest, ToolCall


@dataclass(frozen=True)
class Usage:
    """Tokens. `input` leaves out the `cached` ones, which the provider read from its cache."""

    input: int = 1
    output: int = 1
    cached: int = 0


@dataclass(frozen=True)
class Reply:
    """`split` cuts the text, the reasoning and each call's arguments: into deltas of that size, or at those places."""

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    ending: Literal["complete", "max_tokens", "stall", "cut"] = "complete"
    reasoning: str = ""
    usage: Usage = Usage()
    split: int | Sequence[int] = ()

    @property
    def finishes(self) -> bool:
        return self.ending in ("complete", "max_tokens")

    def deltas(self, whole: str) -> list[str]:
        places = range(0, len(whole), self.split) if isinstance(self.split, int) else self.split
        edges = sorted({0, len(whole), *(place for place in places if 0 < place < len(whole))})
        return [whole[start:end] for start, end in pairwise(edges)]


class Manner(TypedDict, total=False):
    """How a provider sends a reply."""

    reasoning: str
    usage: Usage
    split: int | Sequence[int]


@dataclass(frozen=True)
class HttpError:
    status: int
    message: str


Answer = Reply | HttpError
Step = str | Answer | Callable[[ModelRequest], str | Answer]


def say(text: str = "", **manner: Unpack[Manner]) -> Reply:
    return Reply(text, **manner)


def max_tokens(text: str = "", **manner: Unpack[Manner]) -> Reply:
    """Say this much, and end as a model does that has reached its limit of output."""
    return Reply(text, ending="max_tokens", **manner)


def call(name: str, arguments: Mapping[str, Any] | None = None, *, text: str = "", **manner: Unpack[Manner]) -> Reply:
    """Call a tool. The next step answers the request that brings its result."""
    return Reply(text, (ToolCall(name, dict(arguments or {})),), **manner)


def echo(request: ModelRequest) -> Reply:
    """Say what the last tool calls returned: the only way for a script to repeat a nonce."""
    return Reply("\n".join(result.text for result in request.results) or "(no tool result)")


def http_error(status: int, message: str = "scripted error") -> HttpError:
    return HttpError(status, message)


def stall(text: str = "") -> Reply:
    """Start the reply and keep the stream open until the client leaves."""
    return Reply(text, ending="stall")


def cut(text: str = "") -> Reply:
    """Start the reply and drop the connection."""
    return Reply(text, ending="cut")
