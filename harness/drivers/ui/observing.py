"""Put what the page shows and does into the record of a visit. Nothing is judged here."""

import re
from collections.abc import Callable

import msgspec

from harness.drivers.ui.contrast import contrast_in
from harness.drivers.ui.page import DshPage
from harness.drivers.ui.reading import Reader, Reading, Search, ShownText
from harness.drivers.ui.selectors import lacking_name
from harness.drivers.ui.served import read_text
from harness.evidence.page import PageEvent, Sent
from harness.evidence.screen import Faint, Look, Miss, Moment, Text, Visit

# Below this guess from the styles, the pixels are asked.
DOUBTFUL_CONTRAST = 2.0
MOST_MEASURED = 6
MOST_OF_A_KIND, MOST_OUTSIDE = 30, 200
SESSION_ID = re.compile(r"session-[0-9a-f]{8}-[0-9a-f-]{27}")
FRAME_PLACE = re.compile(r"\n    at (?:[^\n]*\()?(?:https?://[^/]+)?([^\s?]+)\S*?:(\d+):\d+")


class Observer:
    """`is_own_path` says whether the plugin serves a path. `reading` is the latest."""

    reading: Reading

    def __init__(self, page: DshPage, visit: Visit, is_own_path: Callable[[str], bool]) -> None:
        self.reader = Reader(page, visit.plugin)
        self._page, self._visit, self._is_own_path = page, visit, is_own_path
        self._mark = page.instance.guard.mark()
        self._paths: set[str] = set()
        self._texts: set[Text] = set()
        self._measured: set[tuple[str, str, str]] = set()
        self._lacking: dict[str, str] = {}

    def portable(self, text: str) -> str:
        home = self._page.instance.home
        places = {"origin": self._page.traffic.origin, "workspace": str(home.workspace), "home": str(home.dsh)}
        for name, place in places.items():
            text = text.replace(place, f"${{{name}}}")
        return SESSION_ID.sub("${session}", text)

    async def read(self, moment: Moment) -> Reading:
        """Add to the moment all that has happened since the last call."""
        visit, reading = self._visit, await self.reader.read()
        self.reading = reading
        self._paths.update(reading.paths)
        visit.mounted, visit.drawn = sorted({*visit.mounted, *reading.mounted}), sorted({*visit.drawn, *reading.drawn})
        visit.lacking_props = reading.props
        texts = dict.fromkeys(Text(each.entry, self.portable(each.text), each.is_code) for each in reading.texts)
        moment.texts += [text for text in texts if text not in self._texts]
        self._texts.update(texts)
        for handle in reading.handles:
            handle.label = self.portable(handle.label)
        misses = [miss for search in reading.misses if (miss := await self._miss(search))]
        moment.misses += [miss for miss in misses if miss not in moment.misses]
        await self.collect(moment)
        return reading

    async def collect(self, moment: Moment) -> None:
        """What can be had from a page that no longer answers."""
        guard = self._page.instance.guard
        errors = {(each.kind, each.text): self._placed(each) for each in await self._page.take_errors()}
        moment.errors += list(errors.values())[:MOST_OF_A_KIND]
        moment.requests += [self._kept(each) for each in self._page.traffic.take() if self._is_plugins(each)][
            :MOST_OF_A_KIND
        ]
        outside, self._mark = guard.since(self._mark), guard.mark()
        moment.outside += list({(each.what, each.outcome): each for each in outside}.values())[-MOST_OUTSIDE:]

    async def look_in_both_themes(self, moment: Moment, name: str = "") -> None:
        """With a `name`, pictures are kept. The theme that the page has comes first, which saves a switch.

        In another world only errors count, so there it only keeps a picture of one.
        """
        if self._visit.world:
            await self.keep_picture(moment, name * any(error.thrown for error in moment.errors))
            return
        for theme in sorted(("light", "dark"), key=lambda each: each != self._page.theme):
            if theme != self._page.theme:
                await self._page.prefer_theme(theme)
                await self._page.settle()
                await self.read(moment)
            await self.keep_picture(moment, name)
            if moment is self._visit.arrival and self._visit.drawn:
                looks = await self._page.run("looks.read", [self._visit.plugin])
                self._visit.looks[theme] = msgspec.convert(looks, dict[str, list[Look]])
            await self.measure(moment)

    async def keep_picture(self, moment: Moment, name: str) -> None:
        visit, theme = self._visit, self._page.theme
        if name and (file := await self._page.picture(f"{name} {visit.language} {theme}")):
            moment.pictures[theme] = file

    async def measure(self, moment: Moment) -> None:
        """One text stands for those that are painted alike."""
        theme, count = self._page.theme, 0
        if self._visit.world:
            return
        doubtful = [
            each for each in self.reading.texts if each.contrast is not None and each.contrast < DOUBTFUL_CONTRAST
        ]
        for text in sorted(doubtful, key=lambda each: each.contrast or DOUBTFUL_CONTRAST)[: 4 * MOST_OF_A_KIND]:
            key = text.entry, text.paint, theme
            if count < MOST_MEASURED and key not in self._measured and (contrast := await self._contrast_of(text)):
                count += 1
                self._measured.add(key)
                facts = round(contrast, 2), text.opacity, text.is_greyed_out
                moment.faint.append(Faint(text.entry, self.portable(text.text), theme, *facts))

    async def _contrast_of(self, text: ShownText) -> float | None:
        pane = self.reader.panes[text.pane]
        if not (box := await pane.run("screen.reveal", text.number)):
            return None
        x, y = await pane.corner()
        box["x"], box["y"] = box["x"] + x, box["y"] + y
        size = self._page.raw.viewport_size
        is_in_view = size and 0 <= box["x"] < size["width"] - 1 and 0 <= box["y"] < size["height"] - 1
        return await contrast_in(self._page.raw, box) if is_in_view else None

    def _placed(self, error: PageEvent) -> PageEvent:
        """All the code in a frame of the plugin's is the plugin's."""
        if error.thrown and not error.owner and error.frame in self.reader.frames:
            error.owner = error.thrown.plugin = self._visit.plugin
            error.entry = self.reader.frames[error.frame]
            if place := FRAME_PLACE.search(error.text):
                error.thrown.file, error.thrown.line = place[1], int(place[2])
        return error

    def _is_plugins(self, sent: Sent) -> bool:
        return not sent.is_to_host or sent.path in self._paths or self._is_own_path(sent.path)

    def _kept(self, sent: Sent) -> Sent:
        return msgspec.structs.replace(sent, url=self.portable(sent.url), body=sent.body and self.portable(sent.body))

    async def _miss(self, search: Search) -> Miss | None:
        """The scripts of the whole page are large, so they are searched only for what the plugin does not make."""
        served, selector = self._page.served, search.selector
        if selector not in self._lacking:
            own = read_text(served.bundles[self._visit.plugin])
            if lacking := lacking_name(selector, own, own):
                code = "".join([await served.script(path) for path in await self._page.run("host.scripts")])
                lacking = lacking_name(selector, own, code)
            self._lacking[selector] = lacking
        lacking = self._lacking[selector]
        return Miss(selector, lacking, await served.place_in(search.stack)) if lacking else None
