"""Talk to a running host: RPC, its other routes, and the stream of a session's rows."""

import contextlib
from collections.abc import AsyncGenerator
from typing import Any

import aiohttp
import httpx

from harness.drivers.host.rpc import rpc_envelope, rpc_value
from harness.session_log.values import Row
from harness.system.errors import RpcError
from harness.system.redaction import keep_secret

EXPORT_ROUTE = "/api/session.export"


class Client:
    """`http` carries the login cookie. Nothing here has a deadline: the caller sets it."""

    def __init__(self) -> None:
        self.origin = ""
        # A busy host may close an idle connection just as we send on it, so none is used twice.
        limits = httpx.Limits(max_keepalive_connections=0)
        # Loopback needs no proxy, and loading certificates is slow.
        self.http = httpx.AsyncClient(trust_env=False, verify=False, timeout=None, limits=limits)

    async def log_in(self, origin: str, launch_url: str) -> None:
        self.origin, self.http.base_url = origin, httpx.URL(origin)
        await self.http.get(launch_url)
        for value in self.http.cookies.values():
            keep_secret(value)

    async def rpc(self, method: str, arguments: dict[str, Any]) -> Any:
        response = await self.http.post(f"/api/{method}", json=rpc_envelope(method, arguments))
        return rpc_value(method, response.status_code, response.text)

    def exports_now(self, session: str) -> bool:
        """For a caller that cannot await. It blocks for a few seconds at most."""
        with contextlib.suppress(httpx.HTTPError), httpx.Client(cookies=self.http.cookies, trust_env=False) as http:
            return http.head(self.origin + EXPORT_ROUTE, params={"sessionId": session}).is_success
        return False

    async def rows(self, session: str) -> list[Row]:
        async with contextlib.aclosing(self.follow(session)) as batches:
            return await anext(batches)

    async def follow(self, session: str) -> AsyncGenerator[list[Row]]:
        """Yield the session's latest rows together, then each new one."""
        arguments = {"request": {"address": {"kind": "session", "sessionId": session}}}
        async with contextlib.aclosing(self.stream("session/follow", arguments)) as items:
            async for item in items:
                yield [record["event"] for record in item.get("records", [item]) if record["type"] == "event"]

    async def stream(self, endpoint: str, arguments: dict[str, Any]) -> AsyncGenerator[Any]:
        cookie = "; ".join(f"{name}={value}" for name, value in self.http.cookies.items())
        opening = {"type": "open", "streamId": "only", "endpoint": endpoint, "payload": {"args": arguments}}
        async with contextlib.AsyncExitStack() as stack:
            client = await stack.enter_async_context(aiohttp.ClientSession(headers={"cookie": cookie}))
            link = await stack.enter_async_context(client.ws_connect(f"{self.origin}/api/remote.mux", max_msg_size=0))
            await link.send_json(opening)
            async for message in link:
                frame: Any = message.json() if message.type is aiohttp.WSMsgType.TEXT else {"type": "closed"}
                if error := frame.get("error"):
                    raise RpcError(endpoint, error.get("code", ""), error.get("message", ""))
                if frame["type"] != "item":
                    break
                yield frame["value"]
        raise ConnectionError(f"the host closed the stream {endpoint}")
