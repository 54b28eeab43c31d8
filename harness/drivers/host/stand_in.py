"""The server that answers in the place of a plugin's online services."""

import asyncio
import contextlib
import json
import re
import socket
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import msgspec

from harness.evidence.guard import Outside
from harness.session_log.values import well_formed

if TYPE_CHECKING:
    from aiohttp import web

THIS_MACHINE = ("127.0.0.1", "::1", "0.0.0.0", "::")
LONGEST_BODY = 1 << 16
# In some protocols the server speaks first.
SILENCE_SECONDS = 5
STARTS_HTTP = re.compile(rb"(?!PRI )[A-Z][A-Z-]+ ")
ONE_HOP = ("connection", "keep-alive", "transfer-encoding")


def address(host: str, port: int | None) -> str:
    """Spelled as the guard's names.cjs spells it."""
    name = "localhost" if host in THIS_MACHINE else host if host.isascii() else host.encode("idna").decode()
    return f"{name}:{port}" if port else name


@dataclass(frozen=True)
class Answer:
    """`body` is text, or a value to send as JSON. With `drops`, the connection is cut instead."""

    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    body: Any = ""
    drops: bool = False

    @property
    def content(self) -> bytes:
        return (self.body if isinstance(self.body, str) else json.dumps(self.body)).encode("utf-8", "replace")

    @property
    def all_headers(self) -> dict[str, str]:
        kind = "text/plain" if isinstance(self.body, str) else "application/json"
        return {"content-type": f"{kind}; charset=utf-8"} | {name.lower(): text for name, text in self.headers.items()}


class Greeting(msgspec.Struct):
    """The first line of each connection: where the plugin meant to connect, and which of its lines did."""

    host: str
    port: int
    is_secure: bool
    plugin: str = ""
    file: str = ""
    line: int = 0
    through: str = ""

    def attempt(self, **facts: Any) -> Outside:
        origin: dict[str, Any] = {name: getattr(self, name) for name in ("plugin", "file", "line", "through")}
        return Outside(target=f"{self.host}:{self.port}", outcome="stopped", **origin, **facts)

    def url(self, path: str) -> str:
        scheme, usual_port = ("https", 443) if self.is_secure else ("http", 80)
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{scheme}://{host}{f':{self.port}' * (self.port != usual_port)}{path}"


Decide = Callable[[Outside], Answer | None]
"""Records an attempt and gives its answer, or None if it is to reach the real service."""


@contextlib.asynccontextmanager
async def serve(decide: Decide) -> AsyncIterator[int]:
    """Gives its port on loopback."""
    from aiohttp import web

    connections: set[_Connection] = set()

    async def handle(request: web.BaseRequest) -> web.StreamResponse:
        greeting = next(each.greeting for each in connections if each.transport is request.transport)
        assert greeting
        body = await request.content.read()
        headers = {name.lower(): _text(value) for name, value in request.headers.items()}
        url, start = _text(greeting.url(request.rel_url.raw_path_qs)), body[:LONGEST_BODY].decode("utf-8", "replace")
        answer = decide(greeting.attempt(kind="request", method=request.method, url=url, headers=headers, body=start))
        return response_to(request, answer) if answer else await _forward(request, url, body)

    http = web.Server(handle, access_log=None, auto_decompress=False, handler_cancellation=True)
    listener = socket.create_server(("127.0.0.1", 0))
    loop = asyncio.get_running_loop()
    server = await loop.create_server(lambda: _Connection(http, decide, connections), sock=listener)
    try:
        yield listener.getsockname()[1]
    finally:
        server.close()
        for connection in list(connections):
            connection.transport.abort()
        await http.shutdown(0.01)


def response_to(request: "web.BaseRequest", answer: Answer) -> "web.Response":
    from aiohttp import web

    if answer.drops:
        return _drop(request)
    response = web.Response(status=answer.status, headers=answer.all_headers, body=answer.content)
    # Each request then has a connection of its own, and so its own greeting and the rules of its moment.
    response.force_close()
    return response


def _text(value: str) -> str:
    return value.encode("utf-8", "replace").decode()


def _drop(request: "web.BaseRequest") -> "web.Response":
    from aiohttp import web

    if request.transport:
        request.transport.close()
    return web.Response(status=502)


async def _forward(request: "web.BaseRequest", url: str, body: bytes) -> "web.StreamResponse":
    """Nothing is stopped on a host that is not guarded, so what has no canned answer goes on its way."""
    from aiohttp import ClientError, ClientSession, ClientTimeout, web

    def passed_on(headers: Mapping[str, str]) -> list[tuple[str, str]]:
        return [(name, value) for name, value in headers.items() if name.lower() not in ONE_HOP]

    options: dict[str, Any] = {"headers": passed_on(request.headers), "data": body or None, "allow_redirects": False}
    unasked = ("Accept-Encoding", "Content-Type")
    try:
        async with (
            ClientSession(auto_decompress=False, timeout=ClientTimeout(), skip_auto_headers=unasked) as client,
            client.request(request.method, url, **options) as real,
        ):
            response = web.StreamResponse(status=real.status, headers=passed_on(real.headers))
            response.force_close()
            await response.prepare(request)
            async for piece in real.content.iter_any():
                await response.write(piece)
            return response
    except (ClientError, OSError):
        return _drop(request)


class _Connection(asyncio.Protocol):
    """Reads the greeting, and hands what follows to the HTTP server. Any other protocol is stopped."""

    transport: asyncio.Transport

    def __init__(self, http: "web.Server", decide: Decide, connections: set["_Connection"]) -> None:
        self.greeting: Greeting | None = None
        self._http = http
        self._decide = decide
        self._connections = connections
        self._handler: asyncio.Protocol | None = None
        self._received = b""
        self._deadline = asyncio.get_running_loop().call_later(SILENCE_SECONDS, self._stop)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self.transport = transport
        self._connections.add(self)

    def data_received(self, data: bytes) -> None:
        if self._handler:
            return self._handler.data_received(data)
        self._received += data
        line, is_whole, rest = self._received.partition(b"\n")
        with contextlib.suppress(msgspec.DecodeError):
            self.greeting = msgspec.json.decode(well_formed(line), type=Greeting) if is_whole else None
        if self.greeting and STARTS_HTTP.match(rest):
            self._deadline.cancel()
            self._handler = self._http()
            self._handler.connection_made(self.transport)
            self._handler.data_received(rest)
        elif rest:
            self._stop()
        return None

    def connection_lost(self, exc: Exception | None) -> None:
        self._deadline.cancel()
        self._connections.discard(self)
        if self._handler:
            self._handler.connection_lost(exc)

    def _stop(self) -> None:
        if self.greeting:
            self._decide(self.greeting.attempt(kind="connection"))
        self.transport.abort()
