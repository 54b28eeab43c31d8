"""Go to a screen, look at what a plugin shows there, and use its controls."""

import asyncio
import contextlib
import itertools
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from dataclasses import dataclass

from playwright.async_api import Error

from harness.drivers.ui import gestures, slash_menu
from harness.drivers.ui.itinerary import Itinerary, dismissers, is_drastic
from harness.drivers.ui.observing import Observer
from harness.drivers.ui.page import DshPage
from harness.drivers.ui.reading import Handle, Reading
from harness.drivers.ui.surface import GRACE_SECONDS
from harness.drivers.ui.ways import CLICK_SECONDS, Way
from harness.evidence.screen import USUAL_WIDTH, Control, Moment, Use, Visit
from harness.evidence.slots import MenuItem, subject_of
from harness.system.errors import Halt
from harness.system.waiting import until

# For data that is on its way, or a toast that is about to go.
LINGER_SECONDS = 4
# For an effect that a timer puts off.
LATE_SECONDS = 0.8
# Fewer new texts than this after a click are a status line, not a new view.
NEW_VIEW = 3
MOST_VIEWS = 8
MOST_DISMISSALS = 6
MOST_RETURNS = 3
SHELL = "[data-slot='sidebar.settings']"


@dataclass(frozen=True)
class Allowance:
    """What one visit may do. The count of `uses` keeps runs alike, and the `deadline` bounds a slow page.

    `skipped` are the entries and menu items to leave alone.
    """

    uses: int = 80
    deadline: float = math.inf
    skipped: Collection[str] = ()


class Visitor:
    """It fills in `visit`. `is_own_path` says whether the plugin serves a path.

    `after_use` is called as soon as a use is recorded.
    """

    def __init__(self, page: DshPage, visit: Visit, is_own_path: Callable[[str], bool]) -> None:
        self.visit = visit
        self.after_use: Callable[[Use], object] = lambda _: None
        self._page = page
        self._observer = Observer(page, visit, is_own_path)
        self._name = visit.screen + f" {visit.width}" * (visit.width != USUAL_WIDTH)

    async def arrive(self) -> None:
        visit, page, observer = self.visit, self._page, self._observer
        with page.acting("watch for errors that are caught"):
            # The debugger would wait for ever on a page that has frozen.
            await page.settle()
            await page.caught.watch()
        await Way(page).to(visit.screen)
        with page.acting(f"read the screen {visit.screen}"):
            async with self._at_its_width():
                await page.settle()
                reading = await observer.read(visit.arrival)
                if (subject := subject_of(visit.screen)) in reading.mounted:
                    visit.subject = subject
                    reading = await self._read_until(lambda now: subject in now.drawn or subject not in now.mounted)
                    visit.is_blank = subject in reading.mounted and subject not in reading.drawn
                if reading.covered:
                    await self._note_covers()
                visit.controls = list(dict.fromkeys(each.control for each in observer.reading.handles))
                await observer.look_in_both_themes(visit.arrival, self._name)

    async def dismiss_greeting(self) -> None:
        """A plugin may greet its user with a dialog or a notice. Whether it is one shows when its buttons are tried."""
        with gestures.answering_the_browser(self._page.raw):
            await self._try_to_dismiss()

    async def _try_to_dismiss(self) -> None:
        guard, tried = self._page.instance.guard, set[str]()
        for _ in range(MOST_DISMISSALS):
            reading = await self._observer.read(self.visit.arrival)
            if not (entries := {cover.entry for cover in reading.covered}):
                return
            own = [each for each in reading.handles if each.entry in entries and each.key not in tried]
            buttons = dismissers(own, may_try_any=guard.is_on and not guard.unguarded())
            if chosen := await self._first_reached(buttons):
                tried.add(chosen[0].key)
                await self._use(*chosen)
            # In Settings, Escape would close those too.
            elif "Escape" in tried or self.visit.screen.startswith("settings"):
                return
            else:
                tried.add("Escape")
                await self._page.raw.keyboard.press("Escape")
                await self._page.settle()

    async def use_controls(self, used: Collection[str], allowance: Allowance, items: Sequence[MenuItem]) -> None:
        """`used` are the keys of those that need no second use, and `items` what to pick from the composer's menu."""
        visit, page = self.visit, self._page
        itinerary = Itinerary({*used, *(use.key for use in visit.uses)}, allowance.skipped)
        await page.gate.watch(page.raw.context)
        picks = deque(each for each in items if each.label not in allowance.skipped)
        with gestures.answering_the_browser(page.raw):
            for returns in range(MOST_RETURNS + 1):
                try:
                    await (self._return() if returns else self._tick())
                    await self._walk(itinerary, allowance)
                    while picks:
                        await self._pick(picks.popleft())
                        await self._walk(itinerary, allowance)
                    return
                except (Error, Halt) as error:
                    # A control may load the page anew, or switch on a mode in which the host looks different.
                    await self._observer.collect(self._latest)
                    if page.recording.lost or returns == MOST_RETURNS or isinstance(error, Halt):
                        visit.lost, visit.shortfall = page.recording.lost, "a control led away from the screen"
                        return

    @property
    def _latest(self) -> Moment:
        return self.visit.uses[-1] if self.visit.uses else self.visit.arrival

    async def _return(self) -> None:
        await self._page.raw.locator(SHELL).first.wait_for(state="attached", timeout=2 * CLICK_SECONDS * 1000)
        await self._page.raw.keyboard.press("Escape")
        await Way(self._page).to(self.visit.screen)
        await self._page.settle()
        await self._observer.read(self._latest)

    @contextlib.asynccontextmanager
    async def _at_its_width(self) -> AsyncIterator[None]:
        if self.visit.width != USUAL_WIDTH:
            await self._page.resize(self.visit.width)
        yield
        if self.visit.width != USUAL_WIDTH:
            await self._page.resize(USUAL_WIDTH)

    async def _note_covers(self) -> None:
        visit, observer = self.visit, self._observer
        if not visit.follows_use and visit.width == USUAL_WIDTH:
            await observer.measure(visit.arrival)
            await self.dismiss_greeting()
            # A button that closes the whole screen has not put anything away.
            if visit.uses and visit.subject and visit.subject not in observer.reading.mounted:
                await Way(self._page).to(visit.screen)
                await self._page.settle()
        if not (visit.follows_use and all(cover.is_visible for cover in observer.reading.covered)):
            await self._read_until(lambda now: not now.covered)
        visit.has_dialog = any(cover.shape == "dialog" for cover in observer.reading.covered)
        visit.covered = [] if visit.has_dialog else observer.reading.covered

    async def _walk(self, itinerary: Itinerary, allowance: Allowance) -> None:
        visit, observer, has_returned = self.visit, self._observer, False
        itinerary.notice(observer.reading.handles)
        while (
            len(visit.uses) < allowance.uses and time.monotonic() < allowance.deadline and self._page.instance.running
        ):
            drastic = (
                each.control for each in observer.reading.handles if is_drastic(each.label) and each.role != "generic"
            )
            visit.spared = list(dict.fromkeys([*visit.spared, *drastic]))
            if chosen := await self._first_reached(itinerary.choices()):
                has_returned = False
                try:
                    await self._use(*chosen)
                finally:
                    itinerary.took(chosen[0], has_changed=bool(visit.uses[-1].changes))
                itinerary.notice(observer.reading.handles, chosen[0])
            elif has_returned or not itinerary.waiting:
                return
            else:
                # A control may have closed the screen, or opened something over the rest.
                has_returned = True
                await self._return()
                itinerary.notice(observer.reading.handles)
        if itinerary.waiting and self._page.instance.running:
            visit.shortfall = f"{len(itinerary.waiting)} more controls than there was time for"

    async def _first_reached(self, handles: Sequence[Handle]) -> tuple[Handle, tuple[float, float]] | None:
        """The first of them that a user could reach, and where."""
        for index, group in itertools.groupby(handles, key=lambda each: each.pane):
            pane, same = self._observer.reader.panes[index], list(group)
            if reached := await pane.run("controls.firstReached", [each.number for each in same]):
                x, y = await pane.corner()
                return same[reached[0]], (reached[1][0] + x, reached[1][1] + y)
        return None

    async def _use(self, handle: Handle, point: tuple[float, float]) -> None:
        page, panes = self._page, self._observer.reader.panes
        value, origin = gestures.value_for(handle, page.traffic.origin)
        use = Use(control=handle.control, gesture=handle.gesture, key=handle.key, was_chosen=handle.is_chosen)
        use.value, use.origin = self._observer.portable(value), origin
        self._begin(use)
        await page.raw.mouse.move(*point)
        watched, requests = [panes[index] for index in sorted({0, handle.pane})], page.traffic.count
        for pane in watched:
            await pane.run("effects.watch")
        # A click that freezes the page never returns. The next script finds that out.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(GRACE_SECONDS):
                await gestures.perform(panes[handle.pane], handle, point, value)

        async def has_effect() -> bool:
            effects = {effect for pane in watched for effect in await pane.run("effects.since")}
            use.changes = sorted(effects | ({"request"} if page.traffic.count > requests else set()))
            return bool(use.changes)

        # Should its document go, that is its effect.
        use.changes = ["page"]
        await page.settle()
        with contextlib.suppress(Error):
            if not await until(has_effect, LATE_SECONDS * (handle.gesture == "click" and handle.role != "generic")):
                use.place = await page.served.place_of(self.visit.plugin, handle.handler)
        # Playwright does not see a new tab whose request was stopped. Behind one, the page is drawn once a second.
        if "window" in use.changes:
            await page.raw.bring_to_front()
        await self._look_after(use)

    async def _pick(self, item: MenuItem) -> None:
        control = Control("", "command", item.label)
        if is_drastic(item.name):
            self.visit.spared.append(control)
            return
        await Way(self._page).to(self.visit.screen)
        self._begin(use := Use(control=control, gesture="pick"))
        use.changes = ["picked"] * await slash_menu.pick(self._page, item)
        await self._page.settle()
        await self._look_after(use)

    async def _tick(self) -> None:
        if await self._page.run("holdings.tick", [self.visit.plugin]):
            self._begin(use := Use(control=Control(self.visit.subject, "timer", ""), gesture="wait"))
            await self._page.settle()
            await self._look_after(use)

    def _begin(self, use: Use) -> None:
        self.visit.uses.append(use)
        self._page.recording.add("action", use.action)

    async def _look_after(self, use: Use) -> None:
        observer, visit = self._observer, self.visit
        await observer.read(use)
        self.after_use(use)
        name = f"{self._name} use {len(visit.uses)}" * (sum(bool(each.pictures) for each in visit.uses) < MOST_VIEWS)
        if len(use.texts) >= NEW_VIEW:
            await observer.look_in_both_themes(use, name)
        else:
            await observer.measure(use)
            await observer.keep_picture(use, name * any(error.thrown for error in use.errors))

    async def _read_until(self, holds: Callable[[Reading], bool]) -> Reading:
        async def read() -> bool:
            return holds(await self._observer.read(self.visit.arrival))

        await until(read, LINGER_SECONDS)
        return self._observer.reading
