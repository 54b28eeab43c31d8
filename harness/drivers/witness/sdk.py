"""The witness's MCP server on the official SDK, and its three transports. All run in the caller's event loop."""

import asyncio
import contextlib
import secrets
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

import mcp_types as types
import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.sse import SseServerTransport
from mcp.server.stdio import stdio_server
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from harness.evidence.witness import TOOL, describe

Record = Callable[..., None]
"""Journals an event of this server: `record(event, **fields)`."""

SCHEMA = {"type": "object", "properties": {}}


def build_server(name: str, record: Record, listing_takes: float, call_takes: float) -> Server[Any]:
    async def list_tools(*_: object) -> types.ListToolsResult:
        await asyncio.sleep(listing_takes)
        record("listed")
        return types.ListToolsResult(tools=[types.Tool(name=TOOL, description=describe(name), input_schema=SCHEMA)])

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name != TOOL:
            return types.CallToolResult(content=[types.TextContent(text=f"Unknown tool: {call.name}")], is_error=True)
        nonce = f"nonce-{secrets.token_hex(8)}"
        record("called", nonce=nonce)
        await asyncio.sleep(call_takes)
        return types.CallToolResult(content=[types.TextContent(text=nonce)])

    return Server(name, version="1", on_list_tools=list_tools, on_call_tool=call_tool)


class _Lines:
    """A socket in the shape of the two files that the SDK's stdio transport reads and writes."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    async def __aiter__(self) -> AsyncIterator[str]:
        with contextlib.suppress(ConnectionError):
            async for line in self._reader:
                yield line.decode("utf-8", "replace")

    async def write(self, text: str) -> None:
        self._writer.write(text.encode())

    async def flush(self) -> None:
        with contextlib.suppress(ConnectionError):
            await self._writer.drain()


@contextlib.asynccontextmanager
async def serve_stdio(server: Server[Any], listener: socket.socket, token: str, record: Record) -> AsyncIterator[None]:
    """Serve each relay that connects. Its first line is the token, which it can only have from its `env` entries."""
    clients: set[asyncio.Task[None]] = set()

    async def serve_relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer):
            if await reader.readline() != f"{token}\n".encode():
                record("refused", detail="it was started without its `env` entries")
                return
            lines: Any = _Lines(reader, writer)
            async with stdio_server(lines, lines) as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())

    serving = await asyncio.start_server(
        lambda *pipes: clients.add(asyncio.create_task(serve_relay(*pipes))), sock=listener, limit=1 << 24
    )
    try:
        yield
    finally:
        serving.close()
        for client in clients:
            client.cancel()
        await asyncio.gather(*clients, return_exceptions=True)


def sse_app(server: Server[Any]) -> ASGIApp:
    transport = SseServerTransport("/messages/")

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        if scope["path"] == "/messages/":
            await transport.handle_post_message(scope, receive, send)
        elif (scope["method"], scope["path"]) == ("GET", "/sse"):
            async with transport.connect_sse(scope, receive, send) as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())
        else:
            await PlainTextResponse("this server speaks SSE only", 405)(scope, receive, send)

    return app


class _Embedded(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave Ctrl+C to the program that we run in."""
        yield


@contextlib.asynccontextmanager
async def serve_http(app: ASGIApp, listener: socket.socket, token: str, record: Record) -> AsyncIterator[None]:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (given := Headers(scope=scope).get("authorization")) != f"Bearer {token}":
            record("refused", detail="a request had " + ("a wrong bearer token" if given else "no bearer token"))
            await PlainTextResponse("bearer token required", 401)(scope, receive, send)
        else:
            await app(scope, receive, send)

    server = _Embedded(uvicorn.Config(guarded, log_config=None, ws="none", timeout_graceful_shutdown=1))
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        for connection in list(server.server_state.connections):
            connection.transport.abort()  # A client that is still running never ends its event stream.
        await serving
