"""What the scripted model can do with one request."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from harness.evidence.model import ModelRequest, ToolCall


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    ending: Literal["complete", "stall", "cut"] = "complete"


@dataclass(frozen=True)
class HttpError:
    status: int
    message: str


Answer = Reply | HttpError
Step = str | Answer | Callable[[ModelRequest], str | Answer]


def call(name: str, arguments: Mapping[str, Any] | None = None, *, text: str = "") -> Reply:
    """Call a tool. The next step answers the request that brings its result."""
    return Reply(text, (ToolCall(name, dict(arguments or {})),))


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
