"""The page's requests: which are under way, which came to nothing, and a guard against those to other sites."""

import contextlib
import time
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Error, Request, Response, Route

# An older request is taken for a stream or a long poll.
PATIENCE_SECONDS = 3
AWAITED = ("fetch", "xhr", "script")


class Traffic:
    def __init__(self, context: BrowserContext) -> None:
        self.origin = ""
        self.refusals: list[str] = []
        """Why each request that got no good answer did not, in words for a report."""
        self._context = context
        self._started: dict[Request, float] = {}
        self._guarded = False
        context.on("request", self._start)
        context.on("response", self._answer)
        context.on("requestfinished", self._end)
        context.on("requestfailed", self._end)

    @property
    def busy(self) -> bool:
        return any(time.monotonic() - started < PATIENCE_SECONDS for started in self._started.values())

    async def guard(self) -> None:
        """From now on the page reaches its own host alone."""
        if not self._guarded:
            self._guarded = True
            await self._context.route(self._is_outside, self._stop)

    def _is_outside(self, url: str) -> bool:
        return url.startswith("http") and urlsplit(url).netloc != urlsplit(self.origin).netloc

    async def _stop(self, route: Route) -> None:
        self.refusals.append(f"stopped at the page's request to {urlsplit(route.request.url).netloc}")
        with contextlib.suppress(Error):
            # Any other failure would put the browser's error page in place of ours.
            await route.abort("aborted" if route.request.is_navigation_request() else "blockedbyclient")

    def _start(self, request: Request) -> None:
        if request.resource_type in AWAITED:
            self._started[request] = time.monotonic()

    def _answer(self, response: Response) -> None:
        if response.status >= 400 and response.request in self._started:
            self.refusals.append(f"{response.request.method} {urlsplit(response.url).path} answered {response.status}")

    def _end(self, request: Request) -> None:
        self._started.pop(request, None)
