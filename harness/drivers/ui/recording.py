"""The evidence that a page leaves: its console, a screenshot and a Playwright trace."""

import asyncio
import contextlib
import itertools
import json
from collections.abc import Callable

from playwright.async_api import BrowserContext, ConsoleMessage, Error, Page, WebError

from harness.drivers.ui.served import Served
from harness.evidence.page import PageEvent
from harness.evidence.store import Store

SAVE_SECONDS = 20
# What js/page/slots.cjs tells us on the console starts with this.
MARK = "dsh-e2e:"


class Recording:
    def __init__(self, store: Store, context: BrowserContext, page: Page, served: Served) -> None:
        self._served = served
        self._store = store
        self._context = context
        self._page = page
        self._since = 0.0
        self.threw = False
        """Whether a plugin has crashed or thrown in this document."""
        self.lost = ""
        """Why the page no longer answers."""
        self.is_our_doing: Callable[[str], bool] = lambda _: False
        """Whether a line of the console is no error of the page's."""
        # Writing it takes half a second.
        self.keeps_trace = True
        page.on("console", self._console)
        context.on("weberror", self._uncaught)
        page.on("crash", lambda _: self.lose("the browser's tab has crashed"))

    async def start(self) -> None:
        await self._context.tracing.start(snapshots=True)

    def add(self, kind: str, text: str, owner: str = "", entry: str = "") -> None:
        text, first_owner = self._served.translate(text)
        owner = owner if owner in self._served.bundles else first_owner
        self._store.append("page", PageEvent(kind=kind, text=text, owner=owner, entry=entry))
        if owner and kind in ("crash", "exception"):
            self.threw = True

    def new_document(self) -> None:
        """Errors up to now belong to the page as it was, for example while its host was down."""
        self._store.append("page", event := PageEvent(kind="action", text="load the page"))
        self._since = event.time
        self.threw = False

    def errors(self) -> list[PageEvent]:
        """Those of this document, each once: React and the host both log a crash, without saying whose it is."""
        events = [event for event in self._store.read("page", PageEvent) if event.time >= self._since]
        crashes = [event for event in events if event.kind == "crash" and event.owner]
        return [
            event
            for event in events
            if (event.kind in ("crash", "logged") and event.owner)
            or (event.kind in ("error", "exception") and not any(event.headline in each.headline for each in crashes))
        ]

    async def save(self) -> None:
        """A page that hangs or has crashed must not hide the failure that is being reported."""
        if self.lost:
            return
        folder = self._store.folder
        number = next(free for free in itertools.count(1) if not any(folder.glob(f"*-{free}.*")))
        with contextlib.suppress(Error):
            await self._page.screenshot(path=folder / f"page-{number}.png", timeout=SAVE_SECONDS * 1000)
        trace = folder / f"trace-{number}.zip" if self.keeps_trace else None
        with contextlib.suppress(Error, TimeoutError):
            await asyncio.wait_for(self._context.tracing.stop(path=trace), SAVE_SECONDS)

    def lose(self, cause: str) -> None:
        self.lost = cause
        self.add("exception", cause)

    def _uncaught(self, uncaught: WebError) -> None:
        error, at = uncaught.error, uncaught.location
        text = error.stack or f"{error.name or 'Error'}: {error.message}"
        # A syntax error has no stack.
        frame = f"\n    at {at['url']}:{at['line'] + 1}:{at['column'] + 1}" if at["url"] else ""
        self.add("exception", text if "\n    at " in text else text + frame)

    def _console(self, message: ConsoleMessage) -> None:
        if message.type == "debug" and message.text.startswith(MARK):
            return self.add(**json.loads(message.text.removeprefix(MARK)))
        where = message.location.get("url", "") if message.text.startswith("Failed to load resource") else ""
        return self.add("info" if self.is_our_doing(message.text) else message.type, f"{message.text} {where}".strip())
