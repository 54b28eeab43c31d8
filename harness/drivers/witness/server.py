"""One running witness: how to hand it to a client, how to make a model call it, and what it saw."""

import asyncio
import contextlib
import secrets
import socket
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol, Self, TypeVar

from harness.drivers.llm.answers import Reply, Step, call, echo
from harness.drivers.witness import relay
from harness.evidence.model import ModelRequest
from harness.evidence.store import Store
from harness.evidence.witness import TOOL, Testimony, WitnessEvent, function_for, is_offered
from harness.system.placeholders import fill
from harness.system.redaction import keep_secret

Transport = Literal["stdio", "http", "sse"]
Calls = Sequence[Mapping[str, Any]]
"""For an engine that offers no function for an MCP tool, the `name` and `arguments` of the calls that reach it."""

NOT_OFFERED = "I was not offered that tool."
PAUSE_SECONDS = 0.3
T_co = TypeVar("T_co", covariant=True)


class Conversation(Protocol[T_co]):
    """A session of the host, or of an engine."""

    def turn(self, prompt: str, *steps: Step, optional: bool = False) -> Awaitable[T_co]: ...


class Witness:
    def __init__(self, store: Store, transport: Transport, port: int, name: str | None = None) -> None:
        # No hyphen: engines disagree on what becomes of one in a tool's name.
        self.name = name or f"witness{secrets.token_hex(3)}"
        self.transport = transport
        self.token = keep_secret(secrets.token_hex(16))
        self.url = f"http://127.0.0.1:{port}/{'sse' if transport == 'sse' else 'mcp'}"
        self.headers = {"Authorization": f"Bearer {self.token}"}
        self.command = sys.executable
        self.args = ["-I", "-S", str(Path(relay.__file__)), str(port)]
        self.env = {relay.TOKEN_VARIABLE: self.token}
        self._store = store

    @classmethod
    @contextlib.asynccontextmanager
    async def serve(
        cls,
        store: Store,
        transport: Transport,
        *,
        name: str | None = None,
        listing_takes: float = 0,
        call_takes: float = 0,
    ) -> AsyncIterator[Self]:
        """`listing_takes` and `call_takes` are seconds, to stand in for a slow server."""
        from harness.drivers.witness import sdk

        with socket.create_server(("127.0.0.1", 0)) as listener:
            self = cls(store, transport, listener.getsockname()[1], name)
            server = sdk.build_server(self.name, self._record, listing_takes, call_takes)
            if transport == "stdio":
                serving = sdk.serve_stdio(server, listener, self.token, self._record)
            else:
                app = sdk.sse_app(server) if transport == "sse" else server.streamable_http_app()
                serving = sdk.serve_http(app, listener, self.token, self._record)
            async with serving:
                yield self

    def for_acp(self) -> dict[str, Any]:
        """An entry of `mcpServers`."""
        if self.transport == "stdio":
            return {"name": self.name, "command": self.command, "args": self.args, "env": _pairs(self.env)}
        return {"type": self.transport, "name": self.name, "url": self.url, "headers": _pairs(self.headers)}

    def for_host(self) -> dict[str, Any]:
        """A patch entry that gives it to the host's own MCP client, which has no SSE. The row's id is its name."""
        config: dict[str, Any] = {"transport": "streamable-http", "url": self.url, "headers": self.headers}
        if self.transport == "stdio":
            config = {"transport": "stdio", "command": self.command, "args": self.args, "env": self.env}
        row = {"id": self.name, "name": "@deepseek-ai/dsh-mcp-client", "config": {"serverName": self.name, **config}}
        return {"insert": [row]}

    def testimony(self, since: float = 0) -> Testimony:
        """What it has seen, without the calls from before `since`."""
        events = [event for event in self._store.read("witness", WitnessEvent) if event.server == self.name]
        return Testimony(self.name, [event for event in events if event.event != "called" or event.time >= since])

    def prompt(self) -> str:
        """Words that make a real model call it too. Each is new, so that no old script answers it."""
        return (
            f'Call the tool "{TOOL}" of the MCP server "{self.name}" once, and reply with exactly what it returns. '
            f"If you cannot, say so and try nothing else. (request {secrets.token_hex(3)})"
        )

    def steps(self, calls: Calls = (), *, insist: bool = False) -> list[Step]:
        """Call the tool and repeat its result. If it is not offered, say so; a control has to `insist` instead."""
        values = {"server": self.name, "tool": TOOL}
        route = [call(each["name"], each["arguments"]) for each in fill(calls, values)]

        def begin(request: ModelRequest) -> Reply | str:
            if not insist and not is_offered(self.name, request):
                return NOT_OFFERED
            return route[0] if route else call(function_for(self.name, request) or f"mcp__{self.name}__{TOOL}")

        return [begin, *route[1:], echo]

    async def ask(
        self, session: Conversation[T_co], calls: Calls = (), *, insist: bool = False, patience: float = 0
    ) -> T_co:
        """Run a turn that calls it. For `patience` seconds, ask again while the model is not offered the tool."""
        deadline = time.monotonic() + patience
        while True:
            turn = await session.turn(self.prompt(), *self.steps(calls, insist=insist), optional=True)
            if NOT_OFFERED not in getattr(turn, "text", "") or time.monotonic() >= deadline:
                return turn
            await asyncio.sleep(PAUSE_SECONDS)  # No engine tells its client when a late tool has arrived.

    def _record(self, event: Any, **fields: Any) -> None:
        self._store.append("witness", WitnessEvent(server=self.name, event=event, **fields))


def _pairs(mapping: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in mapping.items()]
