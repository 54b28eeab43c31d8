"""The evidence that a page leaves: its console, a screenshot and a Playwright trace."""

import asyncio
import contextlib
import itertools

from playwright.async_api import BrowserContext, ConsoleMessage, Error, Page

from harness.evidence.page import PageEvent
from harness.evidence.store import Store

SAVE_SECONDS = 20


class Recording:
    def __init__(self, store: Store, context: BrowserContext, page: Page) -> None:
        self._store = store
        self._context = context
        self._page = page
        self._since = 0.0
        # Writing it takes half a second.
        self.keeps_trace = True
        page.on("console", self._console)
        page.on("pageerror", lambda error: self.add("exception", error.stack or error.message))

    async def start(self) -> None:
        await self._context.tracing.start(snapshots=True)

    def add(self, kind: str, text: str) -> None:
        self._store.append("page", PageEvent(kind=kind, text=text))

    def new_document(self) -> None:
        """Errors up to now belong to the page as it was, for example while its host was down."""
        self._store.append("page", event := PageEvent(kind="action", text="load the page"))
        self._since = event.time

    def errors(self) -> list[PageEvent]:
        events = self._store.read("page", PageEvent)
        return [event for event in events if event.kind in ("error", "exception") and event.time >= self._since]

    async def save(self) -> None:
        """A page that hangs or has crashed must not hide the failure that is being reported."""
        folder = self._store.folder
        number = next(free for free in itertools.count(1) if not any(folder.glob(f"*-{free}.*")))
        with contextlib.suppress(Error):
            await self._page.screenshot(path=folder / f"page-{number}.png", timeout=SAVE_SECONDS * 1000)
        trace = folder / f"trace-{number}.zip" if self.keeps_trace else None
        with contextlib.suppress(Error, TimeoutError):
            await asyncio.wait_for(self._context.tracing.stop(path=trace), SAVE_SECONDS)

    def _console(self, message: ConsoleMessage) -> None:
        where = message.location.get("url", "") if message.text.startswith("Failed to load resource") else ""
        self.add(message.type, f"{message.text} {where}".strip())
