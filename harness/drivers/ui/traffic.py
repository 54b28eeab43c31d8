"""The page's requests: which are under way, and which came to nothing."""

import time
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Request, Response

# An older request is taken for a stream or a long poll.
PATIENCE_SECONDS = 3
AWAITED = ("fetch", "xhr", "script")


class Traffic:
    def __init__(self, context: BrowserContext) -> None:
        self.origin = ""
        self.refusals: list[str] = []
        """Why each request that got no good answer did not, in words for a report."""
        self._started: dict[Request, float] = {}
        context.on("request", self._start)
        context.on("response", self._answer)
        context.on("requestfinished", self._end)
        context.on("requestfailed", self._end)

    @property
    def busy(self) -> bool:
        return any(time.monotonic() - started < PATIENCE_SECONDS for started in self._started.values())

    def _start(self, request: Request) -> None:
        if request.resource_type in AWAITED:
            self._started[request] = time.monotonic()

    def _answer(self, response: Response) -> None:
        if response.status >= 400 and response.request in self._started:
            self.refusals.append(f"{response.request.method} {urlsplit(response.url).path} answered {response.status}")

    def _end(self, request: Request) -> None:
        self._started.pop(request, None)
