"""Go to a screen, look at what a plugin shows there, and use its controls."""

import contextlib
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from dataclasses import dataclass

from playwright.async_api import Error

from harness.drivers.ui import gestures
from harness.drivers.ui.itinerary import Itinerary, dismissers, is_drastic
from harness.drivers.ui.observing import Observer
from harness.drivers.ui.operating import Operator
from harness.drivers.ui.page import DshPage
from harness.drivers.ui.reading import Reading
from harness.drivers.ui.ways import CLICK_SECONDS, Way
from harness.evidence.screen import USUAL_WIDTH, Moment, Visit
from harness.evidence.slots import MenuItem, subject_of
from harness.system.errors import Halt
from harness.system.waiting import until

# For data that is on its way, or a toast that is about to go.
LINGER_SECONDS = 4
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
    """It fills in `visit`. `is_own_path` says whether the plugin serves a path."""

    def __init__(self, page: DshPage, visit: Visit, is_own_path: Callable[[str], bool]) -> None:
        self.visit = visit
        self._page = page
        self._observer = Observer(page, visit, is_own_path)
        self._name = visit.screen + f" {visit.width}" * (visit.width != USUAL_WIDTH)
        self.operator = Operator(page, visit, self._observer, self._name)

    async def arrive(self) -> None:
        visit, page, observer = self.visit, self._page, self._observer
        with page.acting("watch for errors that are caught"):
            # The debugger would wait for ever on a page that has frozen.
            await page.settle()
            await page.caught.watch()
        await Way(page).to(visit.screen)
        with page.acting(f"read the screen {visit.screen}"):
            async with page.in_time(), self._at_its_width():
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
            if chosen := await self.operator.first_reached(buttons):
                tried.add(chosen[0].key)
                await self.operator.use(*chosen)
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
                    await (self._return() if returns else self.operator.tick())
                    await self._walk(itinerary, allowance)
                    while picks:
                        async with page.in_time():
                            await self.operator.pick(picks.popleft())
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
        if not (visit.world or (visit.follows_use and all(cover.is_visible for cover in observer.reading.covered))):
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
            if chosen := await self.operator.first_reached(itinerary.choices()):
                has_returned = False
                try:
                    async with self._page.in_time():
                        await self.operator.use(*chosen)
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

    async def _read_until(self, holds: Callable[[Reading], bool]) -> Reading:
        async def read() -> bool:
            return holds(await self._observer.read(self.visit.arrival))

        await until(read, LINGER_SECONDS)
        return self._observer.reading
