"""What the server needs from a wire format. Each format is a module with these names."""

import json
from typing import Any, Protocol

from harness.drivers.llm.answers import Reply
from harness.evidence.model import ModelRequest


class Wire(Protocol):
    def handles(self, path: str) -> bool: ...

    def parse(self, body: Any) -> ModelRequest: ...

    def stream(self, reply: Reply) -> tuple[bytes, bytes]:
        """The events that carry the reply, and those that end it, which a stalled or cut stream never sends."""

    def whole(self, reply: Reply) -> Any:
        """The reply as one JSON value, for a client that does not stream."""

    def streams(self, path: str, body: Any) -> bool: ...

    def error(self, status: int, message: str) -> Any: ...


def server_event(data: Any, name: str = "") -> bytes:
    return (f"event: {name}\n" if name else "").encode() + f"data: {json.dumps(data)}\n\n".encode()
