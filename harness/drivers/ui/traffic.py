"""The page's requests: which are under way, and what each was."""

import time
from collections import deque

from playwright.async_api import BrowserContext, Request, Response

from harness.evidence.page import Sent

# An older request is taken for a stream or a long poll.
PATIENCE_SECONDS = 3
AWAITED = ("fetch", "xhr", "script", "document")
MOST_KEPT = 1000
LONGEST_BODY = 20_000
# The browser sets these by itself. The cookie is the host's login.
NOT_CHOSEN = ("accept", "user-agent", "referer", "origin", "cookie", "sec-", "upgrade-", "cache-control", "pragma")


class Traffic:
    """`asked` counts the requests of scripts and links. The browser makes others at any time, as for the tab's icon."""

    def __init__(self, context: BrowserContext) -> None:
        self.origin = ""
        self.asked = 0
        self._recent: deque[Sent] = deque(maxlen=MOST_KEPT)
        self._count = self._taken = 0
        self._started: dict[Request, tuple[float, Sent]] = {}
        context.on("request", self._start)
        context.on("response", self._answer)
        context.on("requestfinished", self._end)
        context.on("requestfailed", self._end)

    @property
    def busy(self) -> bool:
        awaited = (started for started, sent in self._started.values() if sent.resource in AWAITED)
        return any(time.monotonic() - started < PATIENCE_SECONDS for started in awaited)

    @property
    def to_host(self) -> list[Sent]:
        """The latest that scripts have sent to the page's own host."""
        return [sent for sent in self._recent if sent.is_to_host and sent.is_from_script]

    def take(self) -> list[Sent]:
        """Those since the last call. One that is under way gets its status later."""
        new, self._taken = self._count - self._taken, self._count
        return list(self._recent)[-new:] if new else []

    def latest(self, url: str) -> Sent:
        """A WebSocket is no request to Playwright."""
        own = self._shortened(url.replace("ws", "http", 1) if url.startswith("ws") else url)
        return next((sent for sent in reversed(self._recent) if sent.url == own), Sent(url=own))

    def _shortened(self, url: str) -> str:
        return url.removeprefix(self.origin) if url.startswith(f"{self.origin}/") else url

    def _start(self, request: Request) -> None:
        if not request.url.startswith("http"):
            return
        sent = Sent(method=request.method, url=self._shortened(request.url), resource=request.resource_type)
        if sent.is_from_script and sent.is_to_host:
            sent.headers = {name: value for name, value in request.headers.items() if not name.startswith(NOT_CHOSEN)}
            if (body := request.post_data_buffer) and len(body) <= LONGEST_BODY:
                sent.body = body.decode("utf-8", "replace")
        self._count += 1
        self.asked += sent.is_from_script or sent.resource == "document"
        self._recent.append(sent)
        self._started[request] = time.monotonic(), sent

    def _answer(self, response: Response) -> None:
        if response.request in self._started:
            self._started[response.request][1].status = response.status

    def _end(self, request: Request) -> None:
        self._started.pop(request, None)
