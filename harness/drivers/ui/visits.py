"""Go to a screen, read what the plugins show there in both themes, and use their controls."""

import asyncio
import contextlib
import re
from collections.abc import Callable
from typing import Literal

import msgspec
from playwright.async_api import Dialog, Error, Page

from harness.drivers.ui import scripts
from harness.drivers.ui.contrast import contrast_in
from harness.drivers.ui.page import DshPage
from harness.drivers.ui.surface import GRACE_SECONDS
from harness.drivers.ui.ways import Way
from harness.evidence.screen import Control, Faint, Reading, Visit, subject_of
from harness.system.errors import Halt
from harness.system.waiting import until

# For data that is on its way, or a toast that is about to go.
LINGER_SECONDS = 4
# Below this guess from the styles, the pixels are asked.
DOUBTFUL_CONTRAST = 2.0
MOST_MEASURED = 4
MOST_CONTROLS = 30
# Fewer new texts than this after a click are a status line, not a new view.
NEW_VIEW = 3
MADE_UP_TEXT = "dsh-e2e 测试"
# These end the host or replace the plugin, on purpose.
DRASTIC = re.compile(
    r"\b(restart|reboot|shut ?down|quit|exit|uninstall|upgrade|update now|(log|sign) ?out)\b"
    r"|重启|关机|退出|卸载|升级|立即更新",
    re.IGNORECASE,
)


class Visitor:
    """`owners` are the packages under test."""

    def __init__(self, page: DshPage, owners: list[str], screen: str) -> None:
        self._page = page
        self._owners = owners
        self._known_errors = len(page.recording.errors())
        self._known_refusals = len(page.traffic.refusals)
        self._measured: set[tuple[str, str]] = set()
        self.visit = Visit(screen, page.language)

    async def arrive(self) -> None:
        visit = self.visit
        await Way(self._page).to(visit.screen)
        with self._page.acting(f"read the screen {visit.screen}"):
            await self._page.settle()
            reading = await self._read()
            if (subject := subject_of(visit.screen)) in reading.mounted:
                visit.subject = subject
                reading = await self._read_until(lambda now: subject in now.drawn or subject not in now.mounted)
                visit.is_blank = subject in reading.mounted and subject not in reading.drawn
            if reading.covered:
                await self.dismiss_greeting()
                reading = await self._read_until(lambda now: not now.covered)
                visit.has_dialog = any(cover.shape == "dialog" for cover in reading.covered)
                visit.covered = [] if visit.has_dialog else reading.covered
            await self._look_in_both_themes(pictures=True)

    async def use_controls(self, is_sound: Callable[[], bool]) -> None:
        """Stops at the first fault, so that the last actions lead to it."""
        await self._page.gate.watch(self._page.raw.context)
        self._page.raw.on("dialog", _accept)
        self._page.raw.on("popup", _close)
        has_returned = True
        while len(self.visit.actions) < MOST_CONTROLS and is_sound():
            known = len(self.visit.texts)
            try:
                if await self._use_next():
                    has_returned = False
                    await self._measure(await self._read())
                    if len(self.visit.texts) >= known + NEW_VIEW:
                        await self._look_in_both_themes(pictures=False)
                elif has_returned:
                    break
                else:
                    # A control may have closed the screen, or opened something over the rest.
                    has_returned = True
                    await self._page.raw.keyboard.press("Escape")
                    await Way(self._page).to(self.visit.screen)
                    await self._page.settle()
            except (Error, Halt) as error:
                if self._page.recording.lost:
                    account = f"{self._page.recording.lost}, {self.visit.where}"
                    raise Halt("page.action", account, blame="plugin") from error
                # A control may load the page anew, or switch on a mode in which the host looks different.
                await self._note_errors()
                break
        if self.visit.actions and not is_sound():
            with contextlib.suppress(Error):
                self.visit.pictures.append(await self._page.picture(f"{self.visit.screen} used"))

    async def _use_next(self, *, to_dismiss: Literal["", "dialog", "notice"] = "") -> bool:
        chosen = await self._page.run("controls.next", self._owners, to_dismiss)
        if not (control := msgspec.convert(chosen, Control | None)):
            return False
        if DRASTIC.search(control.label):
            self.visit.spared.append(control)
            return True
        name = repr(control.label) if control.label else f"a {control.kind} with no label"
        value = self._value_for(control)
        action = f"a click on {name}" if control.kind == "button" else f"{value!r} in {name}"
        self.visit.actions.append((control.entry, action))
        self._page.recording.add("action", action)
        # A click that freezes the page never returns. The next script finds that out.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(GRACE_SECONDS):
                await self._operate(control, value)
        await self._page.settle()
        return True

    async def _operate(self, control: Control, value: str) -> None:
        if control.kind == "button":
            return await self._page.raw.mouse.click(*control.point)
        element = (await self._page.raw.evaluate_handle(scripts.call("controls.element"), [])).as_element()
        assert element
        # A field may refuse the form of our value.
        with contextlib.suppress(Error):
            if control.kind == "choice":
                await element.select_option(value)
            else:
                await element.fill("")
                await element.fill(value)
        return None

    def _value_for(self, control: Control) -> str:
        """What is in a field already is of the right form, so it is typed again."""
        if control.kind == "choice":
            return control.choices[-1] if control.choices else control.value
        if control.type == "url" or control.placeholder.startswith("http"):
            return f"{self._page.traffic.origin}/dsh-e2e"
        if control.value:
            return control.value
        if control.type == "number" or control.placeholder.isdecimal():
            return control.least or (control.placeholder if control.placeholder.isdecimal() else "1")
        typed = {"email": "user@example.invalid", "date": "2030-01-02", "time": "12:30", "password": "made-up"}
        return (typed | {"datetime-local": "2030-01-02T12:30"}).get(control.type, MADE_UP_TEXT)

    async def dismiss_greeting(self) -> None:
        """A plugin may greet its user with a dialog or a notice. In Settings, Escape would close those too."""
        for attempt in range(4):
            covered = (await self._read()).covered
            if all(cover.shape == "element" for cover in covered):
                if not (covered and await self._use_next(to_dismiss="notice")):
                    return
            elif not await self._use_next(to_dismiss="dialog"):
                if attempt == 3 or self.visit.screen.startswith("settings"):
                    return
                await self._page.raw.keyboard.press("Escape")
                await self._page.settle()

    async def _look_in_both_themes(self, *, pictures: bool) -> None:
        """The theme that the page has comes first, which saves a switch."""
        for theme in sorted(("light", "dark"), key=lambda each: each != self._page.theme):
            if theme != self._page.theme:
                await self._page.prefer_theme(theme)
                await self._page.settle()
            reading = await self._read()
            if pictures:
                name = f"{self.visit.screen} {self.visit.language} {theme}"
                self.visit.pictures.append(await self._page.picture(name))
            await self._measure(reading)

    async def _measure(self, reading: Reading) -> None:
        theme = self._page.theme
        doubtful = [
            text
            for text in reading.texts
            if text.contrast and text.contrast < DOUBTFUL_CONTRAST and (text.text, theme) not in self._measured
        ]
        for text in sorted(doubtful, key=lambda each: each.contrast or 0)[:MOST_MEASURED]:
            self._measured.add((text.text, theme))
            if contrast := await contrast_in(self._page.raw, await self._page.run("screen.reveal", text.number)):
                self.visit.faint.append(Faint(text.entry, text.text, theme, contrast))

    async def _read(self) -> Reading:
        reading = msgspec.convert(await self._page.run("screen.read", self._owners), Reading)
        self.visit.mounted.update(reading.mounted)
        self.visit.drawn.update(reading.drawn)
        self.visit.texts |= {text.text: text for text in reading.texts}
        await self._note_errors()
        return reading

    async def _read_until(self, holds: Callable[[Reading], bool]) -> Reading:
        readings = []

        async def read() -> bool:
            readings.append(await self._read())
            return holds(readings[-1])

        await until(read, LINGER_SECONDS)
        return readings[-1]

    async def _note_errors(self) -> None:
        self.visit.errors = (await self._page.errors())[self._known_errors :]
        self.visit.refusals += self._page.traffic.refusals[self._known_refusals :]
        self._known_refusals = len(self._page.traffic.refusals)


async def _accept(dialog: Dialog) -> None:
    with contextlib.suppress(Error):
        await dialog.accept(MADE_UP_TEXT)


async def _close(popup: Page) -> None:
    with contextlib.suppress(Error):
        await popup.close()
