"""The evidence that a page leaves: its console, a screenshot and a Playwright trace."""

import asyncio
import contextlib
import itertools
import json
import re
from collections import deque
from collections.abc import Callable, Collection

import msgspec
from playwright.async_api import BrowserContext, ConsoleMessage, Error, Page, WebError

from harness.drivers.ui.served import Served
from harness.drivers.ui.thrown import Facts, thrown_of
from harness.drivers.ui.traffic import Traffic
from harness.evidence.page import PageEvent, Sent
from harness.evidence.store import Store

SAVE_SECONDS = 20
# What js/page/errors.cjs tells us on the console starts with this.
MARK = "dsh-e2e:"
OUR_FRAME = re.compile(r"\n    at (?![^\n]*\beval\b)[^\n]*<anonymous>:\d+:\d+\)?(?=\n|$)")
SOCKET = re.compile(r"WebSocket connection to '([^']+)'")
STATUS = re.compile(r"status of (\d+)")
MOST_FACTS = 20


class Recording:
    def __init__(self, store: Store, context: BrowserContext, page: Page, served: Served, traffic: Traffic) -> None:
        self._traffic = traffic
        self._served = served
        self._store = store
        self._context = context
        self._page = page
        self._errors: list[PageEvent] = []
        self._logged_by_host: list[PageEvent] = []
        self._taken = 0
        self._facts: deque[Facts] = deque(maxlen=MOST_FACTS)
        self._is_tracing = False
        self.loaded_at = 0.0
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
        """Start the trace, which makes each load a fifth slower."""
        self._is_tracing = True
        await self._context.tracing.start(snapshots=True)

    def add(
        self,
        kind: str,
        text: str,
        owner: str = "",
        entry: str = "",
        *,
        facts: Facts | None = None,
        request: Sent | None = None,
    ) -> None:
        """Without `facts`, it gets those of the latest error that the page has told of and that its text quotes."""
        is_error = kind in ("error", "exception", "crash", "logged", "caught")
        facts = facts or next((each for each in reversed(self._facts) if is_error and each.is_quoted_in(text)), None)
        text, first_owner = self._served.translate(OUR_FRAME.sub("", text))
        owner = owner if owner in self._served.bundles else first_owner
        event = PageEvent(kind=kind, text=text, owner=owner, entry=entry, request=request)
        if facts:
            event.frame, event.thrown = facts.frame, thrown_of(facts, kind, owner)
        self._store.keep("page", event)
        if is_error and (owner or kind not in ("crash", "logged")):
            self._errors.append(event)
        elif kind == "logged":
            self._logged_by_host.append(event)
        if owner and kind in ("crash", "exception"):
            self.threw = True

    def new_document(self) -> None:
        """Errors up to now belong to the page as it was, for example while its host was down."""
        self.loaded_at = self._store.keep("page", PageEvent(kind="action", text="load the page")).time
        self._errors, self._logged_by_host, self._taken, self.threw = [], [], 0, False

    def refusals_of(self, plugins: Collection[str]) -> list[PageEvent]:
        """The host's own code says only to its logger why it refuses a plugin."""
        naming = (each for each in self._logged_by_host if any(name in each.headline for name in plugins))
        return list({each.headline: each for each in naming}.values())

    def errors(self) -> list[PageEvent]:
        """Those of this document that nobody caught in silence."""
        return [event for event in self._once(self._errors) if event.kind != "caught"]

    def take_errors(self) -> list[PageEvent]:
        """Those since the last call, for whoever is to judge them."""
        new, self._taken = self._errors[self._taken :], len(self._errors)
        return self._once(new)

    def _once(self, events: list[PageEvent]) -> list[PageEvent]:
        """React and the host both log a crash, without saying whose it is. The debugger sees each error first."""
        crashes = {event.headline for event in self._errors if event.kind == "crash"}
        loud = {event.thrown.error for event in events if event.thrown and event.kind != "caught"}
        return [
            event
            for event in events
            if event.kind in ("crash", "logged")
            or not (
                any(event.headline in crash for crash in crashes)
                or (event.kind == "caught" and event.thrown and event.thrown.error in loud)
            )
        ]

    async def save(self) -> None:
        """A page that hangs or has crashed must not hide the failure that is being reported."""
        if self.lost:
            return
        folder = self._store.folder
        number = next(free for free in itertools.count(1) if not any(folder.glob(f"*-{free}.*")))
        with contextlib.suppress(Error):
            await self._page.screenshot(path=folder / f"page-{number}.png", timeout=SAVE_SECONDS * 1000)
        if not self._is_tracing:
            return
        trace = folder / f"trace-{number}.zip" if self.keeps_trace else None
        with contextlib.suppress(Error, TimeoutError):
            await asyncio.wait_for(self._context.tracing.stop(path=trace), SAVE_SECONDS)

    def lose(self, cause: str) -> None:
        self.lost = cause
        self.add("lost", cause)

    def _uncaught(self, uncaught: WebError) -> None:
        error, at = uncaught.error, uncaught.location
        text = error.stack or f"{error.name or 'Error'}: {error.message}"
        # A syntax error has no stack.
        frame = f"\n    at {at['url']}:{at['line'] + 1}:{at['column'] + 1}" if at["url"] else ""
        self.add("exception", text if "\n    at " in text else text + frame)

    def _console(self, message: ConsoleMessage) -> None:
        text, kind = message.text, "info" if self.is_our_doing(message.text) else message.type
        if kind == "debug" and text.startswith(MARK):
            told = json.loads(text.removeprefix(MARK))
            return self._facts.append(msgspec.convert(told["facts"], Facts)) if "facts" in told else self.add(**told)
        # Only the browser's own lines have no arguments.
        socket, url = SOCKET.match(text), message.location.get("url", "")
        if kind != "error" or message.args or not (socket or text.startswith("Failed to load resource")):
            return self.add(kind, text.strip())
        status = STATUS.search(text)
        request = self._traffic.latest(socket[1] if socket else url)
        request = Sent(
            method=request.method, url=request.url, resource=request.resource, status=int(status[1]) if status else 0
        )
        return self.add(kind, text if socket else f"{text} {url}", request=request)
