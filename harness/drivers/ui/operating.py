"""Use one control, and record what came of it."""

import asyncio
import contextlib
import itertools
from collections.abc import Callable, Sequence

from playwright.async_api import Error

from harness.drivers.ui import gestures, slash_menu
from harness.drivers.ui.itinerary import is_drastic
from harness.drivers.ui.observing import Observer
from harness.drivers.ui.page import DshPage
from harness.drivers.ui.reading import Handle
from harness.drivers.ui.surface import GRACE_SECONDS
from harness.drivers.ui.ways import Way
from harness.evidence.screen import Control, Use, Visit
from harness.evidence.slots import MenuItem
from harness.system.waiting import until

# For an effect that a timer puts off.
LATE_SECONDS = 0.8
# Fewer new texts than this after a click are a status line, not a new view.
NEW_VIEW = 3
MOST_VIEWS = 8


class Operator:
    """It adds each use to `visit`, and then calls `after_use`. `name` begins those of its pictures."""

    def __init__(self, page: DshPage, visit: Visit, observer: Observer, name: str) -> None:
        self.after_use: Callable[[Use], object] = lambda _: None
        self._page, self._visit, self._observer, self._name = page, visit, observer, name

    async def first_reached(self, handles: Sequence[Handle]) -> tuple[Handle, tuple[float, float]] | None:
        """The first of them that a user could reach, and where."""
        for index, group in itertools.groupby(handles, key=lambda each: each.pane):
            pane, same = self._observer.reader.panes[index], list(group)
            if reached := await pane.run("controls.firstReached", [each.number for each in same]):
                x, y = await pane.corner()
                return same[reached[0]], (reached[1][0] + x, reached[1][1] + y)
        return None

    async def use(self, handle: Handle, point: tuple[float, float]) -> None:
        page, panes = self._page, self._observer.reader.panes
        value, origin = gestures.value_for(handle, page.traffic.origin)
        use = Use(control=handle.control, gesture=handle.gesture, key=handle.key, was_chosen=handle.is_chosen)
        use.value, use.origin = self._observer.portable(value), origin
        self._begin(use)
        await page.raw.mouse.move(*point)
        watched, requests = [panes[index] for index in sorted({0, handle.pane})], page.traffic.asked
        for pane in watched:
            await pane.run("effects.watch")
        # A click that freezes the page never returns. The next script finds that out.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(GRACE_SECONDS):
                await gestures.perform(panes[handle.pane], handle, point, value)

        async def has_effect() -> bool:
            effects = {effect for pane in watched for effect in await pane.run("effects.since")}
            use.changes = sorted(effects | ({"request"} if page.traffic.asked > requests else set()))
            return bool(use.changes)

        # Should its document go, that is its effect.
        use.changes = ["page"]
        await page.settle()
        with contextlib.suppress(Error):
            if not await until(has_effect, LATE_SECONDS * (handle.gesture == "click" and handle.role != "generic")):
                use.place = await page.served.place_of(self._visit.plugin, handle.handler)
        # Playwright does not see a new tab whose request was stopped. Behind one, the page is drawn once a second.
        if "window" in use.changes:
            await page.raw.bring_to_front()
        await self._look_after(use)

    async def pick(self, item: MenuItem) -> None:
        control = Control("", "command", item.label)
        if is_drastic(item.name):
            self._visit.spared.append(control)
            return
        await Way(self._page).to(self._visit.screen)
        self._begin(use := Use(control=control, gesture="pick"))
        use.changes = ["picked"] * await slash_menu.pick(self._page, item)
        await self._page.settle()
        await self._look_after(use)

    async def tick(self) -> None:
        if await self._page.run("holdings.tick", [self._visit.plugin]):
            self._begin(use := Use(control=Control(self._visit.subject, "timer", ""), gesture="wait"))
            await self._page.settle()
            await self._look_after(use)

    def _begin(self, use: Use) -> None:
        self._visit.uses.append(use)
        self._page.recording.add("action", use.action)

    async def _look_after(self, use: Use) -> None:
        observer, visit = self._observer, self._visit
        await observer.read(use)
        self.after_use(use)
        name = f"{self._name} use {len(visit.uses)}" * (sum(bool(each.pictures) for each in visit.uses) < MOST_VIEWS)
        if len(use.texts) >= NEW_VIEW:
            await observer.look_in_both_themes(use, name)
        else:
            await observer.measure(use)
            await observer.keep_picture(use, name * any(error.thrown for error in use.errors))
