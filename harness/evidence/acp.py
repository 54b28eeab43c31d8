"""What the tap saw on the pipe between an ACP client and an engine.

Either side may send anything, so nothing here trusts a message's shape.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from harness.evidence.model import ModelRequest
from harness.evidence.records import Record

PROTOCOL_VERSION = 1
LOGIN_REQUIRED, METHOD_NOT_FOUND, INVALID_PARAMS = -32000, -32601, -32602
OPENINGS = ("session/new", "session/load", "session/resume")
PERMISSION_METHODS = ("session/request_permission", "elicitation/create")
_CAPABILITY_PATHS = {
    "http": ("mcpCapabilities", "http"),
    "sse": ("mcpCapabilities", "sse"),
    "load": ("loadSession",),
    "resume": ("sessionCapabilities", "resume"),
    "images": ("promptCapabilities", "image"),
}


def dig(value: Any, *keys: str) -> Any:
    """The value at a path of keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def items(value: Any, *keys: str) -> list[Any]:
    """The list at a path of keys, or an empty one."""
    return found if isinstance(found := dig(value, *keys), list) else []


class Frame(Record, kw_only=True):
    """A line of acp.jsonl: a JSON-RPC `frame`, a `junk` line, or an engine's `start` or `exit`.

    `pid` is the tap's, and tells one engine process from another.
    """

    pid: int = 0
    event: Literal["frame", "junk", "start", "exit"]
    sender: Literal["client", "engine", ""] = ""
    message: dict[str, Any] = {}  # noqa: RUF012 (msgspec copies it)
    text: str = ""
    code: int | None = None

    @property
    def method(self) -> str:
        return str(self.message.get("method", ""))

    @property
    def params(self) -> dict[str, Any]:
        return params if isinstance(params := self.message.get("params"), dict) else {}

    @property
    def session(self) -> str:
        return str(self.params.get("sessionId", ""))

    @property
    def update(self) -> dict[str, Any]:
        update = self.params.get("update") if self.method == "session/update" else None
        return update if isinstance(update, dict) else {}

    @property
    def servers(self) -> list[Any]:
        return items(self.params, "mcpServers")

    @property
    def prompt(self) -> str:
        return "\n".join(str(dig(block, "text") or "") for block in items(self.params, "prompt"))

    @property
    def error_code(self) -> Any:
        return dig(self.message, "error", "code")

    @property
    def error_words(self) -> str:
        return str(dig(self.message, "error", "message") or "")

    def answers(self, request: "Frame") -> bool:
        is_reply = self.event == "frame" and not self.method and self.sender != request.sender
        return is_reply and self.pid == request.pid and self.message.get("id") == request.message.get("id")


def sent(frames: Sequence[Frame], *methods: str) -> list[Frame]:
    """The requests and notifications with one of these methods."""
    return [frame for frame in frames if frame.method in methods]


def reply_to(request: Frame, frames: Sequence[Frame]) -> Frame | None:
    return next((frame for frame in frames if frame.answers(request)), None)


def updates(frames: Sequence[Frame], *kinds: str) -> list[Frame]:
    return [frame for frame in frames if frame.update.get("sessionUpdate") in kinds]


def joined(frames: Sequence[Frame], kind: str) -> str:
    """The text of all chunks of this kind."""
    return "".join(str(dig(chunk.update, "content", "text") or "") for chunk in updates(frames, kind))


def advertises(greeting: Any, capability: str) -> bool:
    """Whether the result of `initialize` offers http, sse, load, resume or images. An empty object counts."""
    return dig(greeting, "agentCapabilities", *_CAPABILITY_PATHS[capability]) not in (None, False)


@dataclass(frozen=True)
class Exchange:
    """One `session/prompt`: its `frames` are those of its session up to the `reply`, which is None if none came."""

    request: Frame
    frames: list[Frame]
    reply: Frame | None

    @property
    def session(self) -> str:
        return self.request.session

    @property
    def stop_reason(self) -> Any:
        return dig(self.reply.message, "result", "stopReason") if self.reply else None

    @property
    def text(self) -> str:
        return joined(self.frames, "agent_message_chunk")

    @property
    def thoughts(self) -> str:
        return joined(self.frames, "agent_thought_chunk")

    @property
    def calls(self) -> list[list[Frame]]:
        """The updates of each tool call."""
        calls: dict[str, list[Frame]] = {}
        for frame in updates(self.frames, "tool_call", "tool_call_update"):
            calls.setdefault(str(frame.update.get("toolCallId")), []).append(frame)
        return list(calls.values())


def exchange_about(prompt: str, frames: Sequence[Frame]) -> Exchange | None:
    """The last prompt to an engine that holds this text."""
    starts = [at for at, frame in enumerate(frames) if frame.method == "session/prompt" and prompt in frame.prompt]
    if not starts:
        return None
    request, during = frames[starts[-1]], list[Frame]()
    for frame in frames[starts[-1] + 1 :]:
        if frame.answers(request):
            return Exchange(request, during, frame)
        if frame.pid == request.pid and frame.session == request.session:
            during.append(frame)
    return Exchange(request, during, None)


@dataclass(frozen=True)
class EngineTurn:
    """A turn of an engine that is driven directly. `requests` is None when its model is not the scripted one."""

    prompt: str
    exchange: Exchange
    requests: list[ModelRequest] | None
    started: float

    @property
    def text(self) -> str:
        return self.exchange.text
