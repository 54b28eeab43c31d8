"""Be an outside client of the MCP server that a plugin runs."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any, Self, TypeVar

from harness.drivers.host.instance import Instance
from harness.evidence.answers import JOURNAL, McpAnswer
from harness.system.errors import Halt
from harness.system.redaction import keep_secrets_in
from harness.system.waiting import until

if TYPE_CHECKING:
    from mcp import Client

T = TypeVar("T")
# A plugin may open its port a little after the host's ready line.
LISTEN_SECONDS = 10
MOST_PAGES = 100


class McpClient:
    """One connection, held by a task of its own: the SDK cancels the task that opened it when its transport breaks."""

    def __init__(self, instance: Instance, path: str, port: int | None, headers: Mapping[str, str]) -> None:
        self._instance = instance
        self._port = port
        self._headers = headers
        self._url = (f"http://127.0.0.1:{port}" if port else instance.host.client.origin) + path
        self._connected: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self._leave = asyncio.Event()
        self._last_status = ""
        keep_secrets_in(headers)

    async def __aenter__(self) -> Self:
        # The user's own DSH may have that port, and would run our task with a paid model.
        if (port := self._port) and not await until(
            lambda: self._instance.host.process.listens_on(port), LISTEN_SECONDS
        ):
            hint = "If another program has that port, give the plugin a free one under `rows`."
            raise Halt("mcp.served_connects", f"the host under test does not listen on port {port}. {hint}")
        self._holder = asyncio.create_task(self._hold())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._leave.set()
        await asyncio.wait([self._holder], timeout=2)
        self._holder.cancel()
        await asyncio.gather(self._holder, return_exceptions=True)

    async def tools(self) -> list[str]:
        async def read_pages(client: "Client") -> list[str]:
            names: list[str] = []
            cursor = None
            for _ in range(MOST_PAGES):
                page = await client.list_tools(cursor=cursor)
                names += [tool.name for tool in page.tools]
                if not (cursor := page.next_cursor):
                    break
            return names

        return await self._ask(read_pages, "mcp.served_connects", "the list of tools")

    async def call(self, tool: str, arguments: Mapping[str, Any]) -> McpAnswer:
        from mcp import MCPError
        from mcp.types import CONNECTION_CLOSED

        async def send(client: "Client") -> McpAnswer:
            try:
                result = await client.call_tool(tool, dict(arguments))
            except MCPError as error:
                if error.code == CONNECTION_CLOSED:
                    raise
                return McpAnswer(tool=tool, arguments=arguments, text=str(error), is_error=True)
            parts = [block.text for block in result.content if block.type == "text"]
            parts += [json.dumps(result.structured_content, ensure_ascii=False)] if result.structured_content else []
            return McpAnswer(tool=tool, arguments=arguments, text="\n".join(parts), is_error=bool(result.is_error))

        return self._instance.store.keep(JOURNAL, await self._ask(send, "mcp.served_call", f"the result of {tool}"))

    async def _ask(self, request: Callable[["Client"], Awaitable[T]], check: str, what: str) -> T:
        async def when_connected() -> T:
            try:
                return await request(await asyncio.shield(self._connected))
            except Exception as error:  # The SDK has no base class for what a wrong answer raises.
                problem = f"the MCP server at {self._url} did not give {what}: {_innermost(error)}{self._last_status}"
                raise Halt(check, problem) from None

        return await self._instance.host.guard(
            when_connected(), check, f"{what} from {self._url}", self._instance.timeouts.turn
        )

    async def _hold(self) -> None:
        import httpx2
        from mcp import Client
        from mcp.client.streamable_http import streamable_http_client

        async def note_status(response: httpx2.Response) -> None:
            if response.request.method == "POST":
                self._last_status = "" if response.is_success else f" (HTTP {response.status_code})"

        http = httpx2.AsyncClient(
            headers=self._headers,
            timeout=None,
            trust_env=False,
            event_hooks={"response": [note_status]},
            # A busy host may close an idle connection just as we send on it.
            limits=httpx2.Limits(max_keepalive_connections=0),
        )
        try:
            async with http, Client(streamable_http_client(self._url, http_client=http)) as client:
                self._connected.set_result(client)
                await self._leave.wait()
        except Exception as error:
            if not self._connected.done():
                self._connected.set_exception(error)


def _innermost(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error)[:500] or repr(error)
