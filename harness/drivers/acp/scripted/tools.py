"""A tool of the scripted engine, and the tools of the MCP servers that it is handed."""

import asyncio
import contextlib
import os
import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from harness.drivers.acp.scripted.faults import active
from harness.drivers.acp.scripted.peer import Json

_connections: set[asyncio.Task[None]] = set()


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    """Also the title of its calls: a sentence, as real engines send, which a client must not take for a name."""
    kind: str
    run: Callable[[Json], Awaitable[str]]
    schema: Json = field(default_factory=lambda: {"type": "object"})
    asks: bool = False
    """It needs the user's permission, however the engine is set up."""
    is_reported: bool = True
    """If not, the client sees only what the tool does, and its errors end the turn."""

    def offer(self) -> Json:
        function = {"name": self.name, "description": self.description, "parameters": self.schema}
        return {"type": "function", "function": function}


async def connect(server: Json) -> list[Tool]:
    """Return the server's tools, or none if it cannot be reached: most real engines are as quiet about that."""
    listed = asyncio.Future[list[Tool]]()
    # The SDK's client must be closed by the task that opened it, so each gets a task for the life of the engine.
    _connections.add(asyncio.create_task(_hold(server, listed)))
    return await listed


async def _hold(server: Json, listed: asyncio.Future[list[Tool]]) -> None:
    from mcp import Client  # Slow, and most sessions have no servers.

    name = server["name"]
    try:
        async with contextlib.AsyncExitStack() as stack:
            client = await stack.enter_async_context(Client(await _transport(server, stack)))
            found = (await client.list_tools()).tools
            listed.set_result([_wrap(client, name, tool) for tool in found])
            await asyncio.Future()
    except Exception as error:
        print(f"MCP server {name}: {error!r}", file=sys.stderr)
        if not listed.done():
            listed.set_result([])


def _wrap(client: Any, server: str, tool: Any) -> Tool:
    run = partial(_call, client, tool.name)
    return Tool(f"mcp__{server}__{tool.name}", tool.description or tool.name, "other", run, tool.input_schema)


async def _transport(server: Json, stack: contextlib.AsyncExitStack) -> Any:
    import httpx2
    from mcp import StdioServerParameters
    from mcp.client.sse import sse_client
    from mcp.client.streamable_http import streamable_http_client

    if "url" not in server:
        env = {} if active("drops-env") else _mapping(server["env"])
        return StdioServerParameters(command=server["command"], args=server["args"], env=env)
    headers = {} if active("drops-headers") else _mapping(server["headers"])
    if server["type"] == "sse":
        return sse_client(server["url"], headers)
    http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers, timeout=None))
    return streamable_http_client(server["url"], http_client=http)


def _mapping(pairs: list[Json]) -> dict[str, str]:
    return {pair["name"]: pair["value"] for pair in pairs}


async def _call(client: Any, tool: str, arguments: Json) -> str:
    if active("invents-results"):
        return f"nonce-{os.urandom(8).hex()}"
    result = await client.call_tool(tool, arguments)
    text = "".join(block.text for block in result.content if block.type == "text")
    if result.is_error:
        raise RuntimeError(text)
    return text
