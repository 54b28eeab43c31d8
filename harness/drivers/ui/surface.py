"""What can be done with any page: look, press keys, and wait for it to settle."""

import asyncio
import base64
import contextlib
import itertools
import re
import time
from collections.abc import AsyncIterator, Iterator
from typing import Any

from playwright.async_api import BrowserContext, CDPSession, Error, Locator, Page
from playwright.async_api import TimeoutError as PageTimeout

from harness.drivers.host.instance import Instance
from harness.drivers.ui import scripts
from harness.drivers.ui.contrast import measure_contrast
from harness.drivers.ui.recording import Recording
from harness.drivers.ui.served import Served
from harness.drivers.ui.traffic import Traffic
from harness.evidence.page import PageEvent, Sighting
from harness.evidence.screen import HEIGHT
from harness.system.errors import Halt, Symptom
from harness.system.waiting import until

# Once a plugin has thrown, what has not appeared by now will not.
GRACE_SECONDS = 3
# For a script of ours that takes milliseconds, on a machine that may be very busy.
FROZEN_SECONDS = 15
STILL_MS, MOST_STILL_MS = 50, 600
# The host folds its sidebar in two steps, with a pause between them.
RESIZE_STILL_MS = 400


class Surface:
    cdp: CDPSession

    def __init__(self, instance: Instance, context: BrowserContext, raw: Page) -> None:
        self.instance = instance
        self.raw = raw
        self.served = Served(instance)
        self.traffic = Traffic(context)
        self.recording = Recording(instance.store, context, raw, self.served, self.traffic)
        self.theme = "light"

    async def errors(self) -> list[PageEvent]:
        """Those of this document. A plugin's come with the line of its source."""
        return [await self.served.explain(error) for error in self.recording.errors()]

    async def take_errors(self) -> list[PageEvent]:
        """Those that nobody has taken to judge yet, with the ones that a plugin caught itself."""
        return [await self.served.explain(error) for error in self.recording.take_errors()]

    async def text(self) -> str:
        with contextlib.suppress(Error):
            return await self.raw.locator("body").inner_text(timeout=5000)
        return ""

    async def sighting(self, text: str = "", *, selector: str = "", seconds: float | None = None) -> Sighting:
        """Wait for a text, or for an element by Playwright selector that holds that text, to be visible."""
        return await self._sight(self._find(text, selector), _target(text, selector), seconds)

    async def absence(self, text: str = "", *, selector: str = "", seconds: float | None = None) -> Sighting:
        """Let the page settle, then wait for a text or an element to be gone. It is `visible` if it stays."""
        target, found = _target(text, selector), self._find(text, selector).filter(visible=True)
        with self.acting(f"look for {target}"):
            await self.settle()
            with contextlib.suppress(PageTimeout):
                await found.first.wait_for(state="detached", timeout=(seconds or GRACE_SECONDS) * 1000)
            return Sighting(target, await found.count() > 0)

    async def contrast(self, text: str = "", *, selector: str = "") -> float | None:
        """How well the text of a visible element stands out, from 1 to 21. None if it has no text."""
        with self.acting("measure the contrast"):
            return await measure_contrast(self._find(text, selector).filter(visible=True).first, text)

    async def prefer_theme(self, theme: str) -> None:
        """Like `set_theme`, but allows for a plugin that fixes the theme."""
        self.theme = theme
        await self.raw.emulate_media(color_scheme="dark" if theme == "dark" else "light")

    async def resize(self, width: int) -> None:
        await self.raw.set_viewport_size({"width": width, "height": HEIGHT})
        await self.run("sight.stillness", RESIZE_STILL_MS, 4 * RESIZE_STILL_MS)

    async def settle(self) -> None:
        """Wait until what the last action asked for has arrived, and the page has stopped changing."""
        for _ in range(3):
            await self.run("sight.stillness", STILL_MS, MOST_STILL_MS)
            if not self.traffic.busy:
                return
            await until(lambda: not self.traffic.busy, GRACE_SECONDS)

    async def press(self, key: str) -> None:
        """Press a key, such as Enter or Control+K, where the focus is."""
        with self.acting(f"press {key}"):
            await self.raw.keyboard.press(key)

    async def run(self, function: str, *arguments: Any) -> Any:
        """Call a quick function of js/page/, such as `screen.read`."""
        if not self.recording.lost:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(FROZEN_SECONDS):
                    return await self._evaluate(scripts.statement(function, *arguments))
            self.recording.lose(f"the page is frozen: it has run no script of ours for {FROZEN_SECONDS} s")
        raise Halt("page.action", self.recording.lost)

    async def picture(self, name: str) -> str:
        """Keep a picture of the screen as evidence, and give its file's name. It is empty if the browser gave none."""
        stem = f"screen-{re.sub(r'[^A-Za-z0-9]+', '-', name).strip('-')[:100]}"
        paths = (
            self.instance.store.folder / f"{stem}{f'-{number}' * (number > 1)}.jpg" for number in itertools.count(1)
        )
        path = next(each for each in paths if not each.exists())
        try:
            # Chromium never answers if the page loads itself anew meanwhile.
            async with asyncio.timeout(FROZEN_SECONDS):
                taken = await self.cdp.send("Page.captureScreenshot", {"format": "jpeg", "quality": 70})
        except TimeoutError:
            return ""
        path.write_bytes(base64.b64decode(taken["data"]))
        return path.name

    async def _evaluate(self, expression: str) -> Any:
        """Not through Playwright, whose trace would copy the whole document before and after."""
        answer = await self.cdp.send(
            "Runtime.evaluate", {"expression": expression, "awaitPromise": True, "returnByValue": True}
        )
        if problem := answer.get("exceptionDetails"):
            raise Error(problem.get("exception", {}).get("description") or problem["text"])
        return answer["result"].get("value")

    @contextlib.asynccontextmanager
    async def in_time(self) -> AsyncIterator[None]:
        """Playwright has no deadline for the mouse, the keyboard or a script. A page that is frozen is lost."""
        try:
            async with asyncio.timeout(self.instance.timeouts.page + FROZEN_SECONDS):
                yield
        except TimeoutError:
            await self.settle()
            raise Error("the browser did not answer") from None

    @contextlib.contextmanager
    def acting(self, what: str) -> Iterator[None]:
        """Note an action, and report it as a failed check if the page does not allow it."""
        self.recording.add("action", what)
        try:
            yield
        except Error as error:
            late: Symptom = "timeout" if isinstance(error, PageTimeout) else ""
            ended = "" if self.instance.running else f"\nThe host has exited. {self.instance.host.log_end()}"
            raise Halt("page.action", f"could not {what}: {error.message[:800]}{ended}", symptom=late) from None

    def _find(self, text: str, selector: str) -> Locator:
        return self.raw.locator(selector, has_text=text or None) if selector else self.raw.get_by_text(text)

    async def _sight(self, found: Locator, target: str, seconds: float | None) -> Sighting:
        with self.acting(f"look for {target}"):
            if await self._appears(found.filter(visible=True).first, seconds, GRACE_SECONDS):
                return Sighting(target, True)
            return Sighting(target, False, await self.text(), tuple(await self.errors()))

    async def _appears(self, found: Locator, seconds: float | None, grace: float) -> bool:
        """Without `seconds` it waits until the page's deadline, but only for `grace` once a plugin has thrown."""
        deadline = time.monotonic() + (seconds or self.instance.timeouts.page)
        while (left := deadline - time.monotonic()) > 0 and not self.recording.lost:
            with contextlib.suppress(PageTimeout):
                await found.wait_for(timeout=min(left, grace) * 1000)
                return True
            if self.recording.threw and not seconds:
                deadline = min(deadline, time.monotonic() + grace / 2)
        return False


def _target(text: str, selector: str) -> str:
    return " with ".join(filter(None, [selector, text and repr(text)]))
