"""Find the control that an author has named, or say within seconds what the page has in its place."""

import asyncio
import contextlib
import functools
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from playwright.async_api import Error, Frame, Locator

from harness.drivers.ui import outline
from harness.drivers.ui.surface import Surface
from harness.evidence.roles import FIELDS, LISTS, OPTIONS, ROLES, Role
from harness.system.errors import Halt

T = TypeVar("T")
Kind = Literal["control to click", "field", "list", "option", "control"]

USUAL_ROLES: dict[Kind, Sequence[Role]] = {"field": FIELDS, "list": LISTS, "option": OPTIONS}
PAUSE_SECONDS = 0.15
# A look that takes longer shows a busy machine, on which the page needs more time too.
MOST_SECONDS_OF_A_LOOK = 0.75
OUTLINE_MS = 5000


@dataclass(frozen=True)
class Named:
    """A control as an author names it. Without a `role`, its `kind` says what it may be."""

    label: str
    kind: Kind
    role: Role | None = None

    def __str__(self) -> str:
        return f"{self.role or self.kind.removesuffix(' to click')} {self.label!r}"

    @property
    def roles(self) -> Sequence[Role]:
        return [self.role] if self.role else USUAL_ROLES.get(self.kind, ROLES)

    def ways(self, frame: Frame) -> list[Locator]:
        """The ways to find it, the likeliest first."""
        by_role = functools.reduce(Locator.or_, (self._as(frame, role) for role in self.roles))
        if self.role:
            # The words on a control may differ from its name, as the button "More" is named "Account menu".
            words = re.compile(rf"^\s*{re.escape(self.label)}\s*$")
            return [by_role, frame.get_by_role(self.role).filter(has_text=words)]
        if self.kind == "option":
            return [by_role]
        button_or_text = self._as(frame, "button").or_(frame.get_by_text(self.label, exact=True))
        labelled = frame.get_by_label(self.label, exact=True)
        if self.kind == "control to click":
            return [button_or_text, by_role, labelled.or_(frame.get_by_title(self.label, exact=True))]
        if self.kind == "list":
            # A list that a plugin or the host draws itself is a button that opens a menu.
            return [by_role, labelled, button_or_text, self._list_in_label(frame)]
        return [labelled.or_(frame.get_by_placeholder(self.label, exact=True)), by_role, self._list_in_label(frame)]

    def _as(self, frame: Frame, role: Role) -> Locator:
        return frame.get_by_role(role, name=self.label, exact=True)

    def _list_in_label(self, frame: Frame) -> Locator:
        """A label around a list holds the options' words too."""
        start = re.compile(rf"^\s*{re.escape(self.label)}")
        return frame.locator("label", has_text=start).locator("select")


async def patiently(page: Surface, look: Callable[[], Awaitable[T | None]], seconds: float | None) -> T | None:
    """Look until something is found, or for `seconds`.

    Without them, only the time in which the page waits for no request counts, up to the page's deadline.
    """
    timeouts, looked = page.instance.timeouts, time.monotonic()
    patience = seconds or timeouts.control
    deadline = looked + (seconds or max(timeouts.page, patience))
    while (found := await look()) is None and patience > 0 and looked < deadline and not page.recording.lost:
        await asyncio.sleep(PAUSE_SECONDS)
        before, looked = looked, time.monotonic()
        patience -= 0 if page.traffic.busy else min(looked - before, MOST_SECONDS_OF_A_LOOK)
    return found


async def find(page: Surface, named: Named, seconds: float | None) -> Locator:
    """Of several it takes the last, which is in the topmost dialog."""

    async def look() -> Locator | None:
        for frame in page.raw.frames:
            for way in named.ways(frame):
                if await _count(way := way.filter(visible=True), frame):
                    return way.last
        # Any wait lets Playwright put the host's notice away.
        await page.raw.locator("body").wait_for(state="attached")
        return None

    with page.acting(f"look for the {named}"):
        if found := await patiently(page, look, seconds):
            return found
        parts = await _parts(page)
    absence = f"the page has no {named}.{outline.hint(parts, named.label, named.roles)}"
    raise Halt("page.action", "\n".join([absence, *outline.listing(parts), *await _trouble(page)]), symptom="lacking")


async def obstacle(page: Surface, problem: str) -> Halt:
    """The failure for a control that is there, but cannot be used."""
    lines = [problem, *outline.listing(await _parts(page)), *await _trouble(page)]
    return Halt("page.action", "\n".join(lines), symptom="unmet")


async def _count(found: Locator, frame: Frame) -> int:
    try:
        return await found.count()
    except Error:
        # A plugin's frame may go at any moment.
        if frame.parent_frame is None and not frame.is_detached():
            raise
        return 0


async def _parts(page: Surface) -> list[outline.Part]:
    parts = []
    for frame in [] if page.recording.lost else page.raw.frames:
        with contextlib.suppress(Error):
            snapshot = await frame.locator("body").aria_snapshot(timeout=OUTLINE_MS)
            parts += outline.parts_in(snapshot, "a frame" if frame.parent_frame else outline.PAGE)
    return parts


async def _trouble(page: Surface) -> list[str]:
    if page.recording.lost:
        return [page.recording.lost]
    if not (errors := await page.errors()):
        return ["The page has reported no error."]
    # After a plugin's crash, the page's own errors only repeat it.
    latest = next((error for error in reversed(errors) if error.owner), errors[-1])
    line = [f"  {latest.thrown.place}  {latest.thrown.code}"] if latest.thrown and latest.thrown.place else []
    return [f"Its latest error ({latest.ref}): {' '.join(latest.summary.split())[:300]}", *line]
