"""The guard's side in the browser: what a page may reach besides its own host.

Playwright shows us the page's requests, which can then be recorded whole and answered. It does not show WebSockets,
redirects or all that workers send, so every connection also has to pass a SOCKS proxy of ours. The browser's own
traffic comes that way too, so only what Playwright tells of is recorded as the page's.
"""

import asyncio
import contextlib
import re
import socket
from typing import Self
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Error, Page, ProxySettings, Request, Route

from harness.drivers.host.instance import Instance
from harness.drivers.host.stand_in import LONGEST_BODY, address
from harness.evidence.guard import Outside

# Chromium's words for the two ways in which we refuse.
BLOCKED, NO_TUNNEL = "net::ERR_BLOCKED_BY_CLIENT", "net::ERR_SOCKS_CONNECTION_FAILED"
# The replies of SOCKS 5.
GRANTED, REFUSED = 0, 5
PIECE = 1 << 16


class Gate:
    _server: asyncio.Server

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._origin = instance.host.client.origin
        self._tunnels: set[asyncio.StreamWriter] = set()
        self._is_watching = False

    @classmethod
    async def open(cls, instance: Instance) -> Self:
        self = cls(instance)
        self._server = await asyncio.start_server(self._tunnel, "127.0.0.1", 0)
        return self

    def close(self) -> None:
        self._server.close()
        for writer in self._tunnels:
            writer.close()

    @property
    def proxy(self) -> ProxySettings:
        port = self._server.sockets[0].getsockname()[1]
        return {"server": f"socks5://127.0.0.1:{port}", "bypass": f"<-loopback>,{urlsplit(self._origin).netloc}"}

    def follow(self, page: Page) -> None:
        """Record what the proxy stops of this page."""

        def failed(request: Request) -> None:
            if request.failure == NO_TUNNEL:
                self._record(request.url, request.resource_type)

        page.on("websocket", lambda opened: self._record(opened.url, "websocket"))
        page.on("requestfailed", failed)

    def has_caused(self, logged: str) -> bool:
        """Whether a line of the console only tells of our refusal."""
        return BLOCKED in logged or (NO_TUNNEL in logged and self._instance.guard.is_on)

    async def watch(self, context: BrowserContext) -> None:
        """From now on, requests are recorded whole and get canned answers. It slows the page a little."""
        if not self._is_watching:
            self._is_watching = True
            await context.route(re.compile(f"^(?!{re.escape(self._origin)}/)https?:"), self._route)

    async def _route(self, route: Route) -> None:
        request = route.request
        target = _target(request.url)
        attempt = Outside(kind="request", target=target, outcome="stopped", resource=request.resource_type)
        attempt.method, attempt.url, attempt.headers = request.method, request.url, request.headers
        attempt.body = (request.post_data_buffer or b"")[:LONGEST_BODY].decode("utf-8", "replace")
        answer = None if self._is_own(target) else self._instance.guard.decide(attempt)
        with contextlib.suppress(Error):
            if answer is None:
                await route.continue_()
            elif not answer.drops:
                await route.fulfill(status=answer.status, headers=answer.all_headers, body=answer.content)
            else:
                # Any other failure would put the browser's error page in place of ours.
                await route.abort("aborted" if request.is_navigation_request() else "blockedbyclient")

    def _is_own(self, target: str) -> bool:
        """A plugin may run a server of its own for its page."""
        host, _, port = target.rpartition(":")
        instance = self._instance
        return instance.guard.is_own(target) or (host == "localhost" and instance.host.process.listens_on(int(port)))

    def _stops(self, target: str) -> bool:
        return self._instance.guard.stops(target) and not self._is_own(target)

    def _record(self, url: str, resource: str) -> None:
        if self._stops(target := _target(url)):
            self._instance.guard.decide(Outside(kind="connection", target=target, outcome="stopped", resource=resource))

    async def _tunnel(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        def reply(code: int) -> None:
            writer.write(bytes([5, code, 0, 1]) + bytes(6))

        self._tunnels.add(writer)
        with contextlib.suppress(OSError, EOFError, ValueError), contextlib.closing(writer):
            host, port = await _destination(reader, writer)
            if self._stops(target := address(host, port)):
                reply(REFUSED)
            else:
                try:
                    answers, far_end = await asyncio.open_connection(host, port)
                except OSError:
                    reply(REFUSED)
                else:
                    reply(GRANTED)
                    checked = "" if self._is_own(target) else target
                    await asyncio.gather(self._pour(reader, far_end, checked), self._pour(answers, writer))
        self._tunnels.discard(writer)

    async def _pour(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter, target: str = "") -> None:
        """The guard may have come on since the connection to `target` was made."""
        with contextlib.suppress(OSError), contextlib.closing(sink):
            while (piece := await source.read(PIECE)) and not (target and self._stops(target)):
                sink.write(piece)
                await sink.drain()


def _target(url: str) -> str:
    parts = urlsplit(url)
    return address(parts.hostname or "", parts.port or (443 if parts.scheme in ("https", "wss") else 80))


async def _destination(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[str, int]:
    """Take the client through the opening of SOCKS 5, with no login."""
    await reader.readexactly((await reader.readexactly(2))[1])
    writer.write(bytes([5, 0]))
    match (await reader.readexactly(4))[3]:
        case 1:
            host = socket.inet_ntop(socket.AF_INET, await reader.readexactly(4))
        case 4:
            host = socket.inet_ntop(socket.AF_INET6, await reader.readexactly(16))
        case _:
            host = (await reader.readexactly((await reader.readexactly(1))[0])).decode()
    return host, int.from_bytes(await reader.readexactly(2))
