"""Read what a plugin shows now, in the page and in each of the plugin's frames."""

import asyncio
import contextlib
import re
from dataclasses import dataclass
from typing import Any

import msgspec
from playwright.async_api import ElementHandle, Error, Frame

from harness.drivers.ui import scripts
from harness.drivers.ui.page import DshPage
from harness.evidence.screen import Control, Cover, Gesture, LackingProps

FRAME_SECONDS = 5
MOST_FRAMES = 4
ERROR_PAGE = "chrome-error:"


class ShownText(msgspec.Struct, rename="camel"):
    """`contrast` is a guess from the styles: None where faintness does not matter, and 0 where they cannot tell."""

    entry: str
    text: str
    is_code: bool = False
    contrast: float | None = None
    opacity: float = 1
    is_greyed_out: bool = False
    paint: str = ""
    number: int = -1
    pane: int = 0


class Handle(msgspec.Struct, rename="camel"):
    """One gesture on one control. It holds until the next reading. Controls with the same `look` are of one list."""

    entry: str
    role: str
    label: str
    gesture: Gesture = "click"
    number: int = -1
    look: str = ""
    handler: str = ""
    is_usable: bool = True
    is_chosen: bool = False
    is_backdrop: bool = False
    type: str = ""
    value: str = ""
    placeholder: str = ""
    least: str = ""
    choices: tuple[str, ...] = ()
    pane: int = 0
    # Among those that have no label and look alike.
    index: int = 0

    @property
    def control(self) -> Control:
        return Control(self.entry, self.role, self.label)

    @property
    def family(self) -> str:
        return f"{self.entry} {self.role} {self.gesture} {self.look}"

    @property
    def key(self) -> str:
        """A count in a label may change at each click."""
        return f"{self.family} {re.sub(r'[0-9]+', '0', self.label) or self.index}"


class Search(msgspec.Struct):
    selector: str
    stack: str


class Reading(msgspec.Struct):
    """`paths` are those that the plugin's code has fetched, or that its elements load."""

    mounted: list[str]
    drawn: list[str]
    texts: list[ShownText]
    covered: list[Cover]
    handles: list[Handle]
    paths: list[str]
    misses: list[Search]
    props: list[LackingProps]


@dataclass(frozen=True)
class Pane:
    """The page's own document or, with an `element`, that of a frame."""

    page: DshPage
    frame: Frame
    element: ElementHandle | None = None

    async def run(self, function: str, *arguments: Any) -> Any:
        if not self.element:
            return await self.page.run(function, *arguments)
        try:
            return await asyncio.wait_for(self.frame.evaluate(scripts.call(function), list(arguments)), FRAME_SECONDS)
        except TimeoutError:
            raise Error("the frame does not answer") from None

    async def corner(self) -> tuple[float, float]:
        """Where its points lie in the page, once it is in view."""
        if not self.element:
            return 0, 0
        await self.element.evaluate("frame => frame.scrollIntoView({ block: 'nearest', behavior: 'instant' })")
        box = await self.element.bounding_box()
        return (box["x"], box["y"]) if box else (0, 0)


class Reader:
    """`panes` are those of the last reading. `frames` maps the address of each frame that it has read to its entry."""

    def __init__(self, page: DshPage, plugin: str) -> None:
        self._page, self._plugin = page, plugin
        self.panes = [Pane(page, page.raw.main_frame)]
        self.frames: dict[str, str] = {}

    async def read(self) -> Reading:
        del self.panes[1:]
        reading = msgspec.convert(await self._page.run("screen.read", [self._plugin]), Reading)
        for frame in self._page.raw.main_frame.child_frames[:MOST_FRAMES]:
            # It may be loading another document, or be gone.
            with contextlib.suppress(Error, TimeoutError):
                async with asyncio.timeout(2 * FRAME_SECONDS):
                    await self._add_frame(reading, frame)
        counts: dict[str, int] = {}
        for handle in (each for each in reading.handles if not each.label):
            handle.index = counts[handle.family] = counts.get(handle.family, 0) + 1
        return reading

    async def _add_frame(self, reading: Reading, frame: Frame) -> None:
        element = await frame.frame_element()
        origin = await element.evaluate(scripts.method("screen.ownerOfFrame"), [self._plugin])
        if not origin or frame.url.startswith(ERROR_PAGE) or self._page.traffic.latest(frame.url).status >= 400:
            return
        self.frames[frame.url] = origin["entry"]
        pane = Pane(self._page, frame, element)
        # A sandbox may have kept our script out.
        await frame.evaluate(scripts.library())
        await pane.run("owners.adopt", origin)
        inner = msgspec.convert(await pane.run("screen.read", [self._plugin]), Reading)
        reading.drawn += [*inner.drawn, *origin["around"]] if inner.drawn else []
        reading.texts += [msgspec.structs.replace(each, pane=len(self.panes)) for each in inner.texts]
        reading.handles += [msgspec.structs.replace(each, pane=len(self.panes)) for each in inner.handles]
        self.panes.append(pane)
