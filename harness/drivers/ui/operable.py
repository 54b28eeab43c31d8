"""What an author does with a page: use its controls by name, match its texts, and keep pictures."""

import contextlib
import functools
import itertools
import re
from dataclasses import replace

from playwright.async_api import Error, Locator
from playwright.async_api import TimeoutError as PageTimeout

from harness.drivers.ui.finding import Named, find, obstacle, patiently
from harness.drivers.ui.surface import GRACE_SECONDS, Surface
from harness.evidence.page import KEPT_PICTURE, ControlState, Sent, Sighting
from harness.evidence.roles import Role
from harness.system.errors import Halt
from harness.system.matching import TextMatch
from harness.system.spelling import nearest
from harness.system.waiting import until

TOP_LAYER = "[role=dialog], [role=alertdialog], dialog, [role=menu]"
# In Playwright's log of an action that has to wait.
COVERED = re.compile(r"- (<.*?>.*?)(?: from <.*> subtree)? intercepts pointer events")
NO_FONT = (
    "this machine has no font for Chinese, so the pictures show boxes in its place. "
    "On Debian or Ubuntu, install fonts-noto-cjk"
)
MOST_OPTIONS = 30


class Operable(Surface):
    """A control is named by its exact label and, if need be, its role. `within` is how long to wait for it."""

    # For the report. The list is that of the page's browser.
    notes: list[str]

    async def click(self, label: str, *, role: Role | None = None, within: float | None = None) -> None:
        control = await self._usable(named := Named(label, "control to click", role), within)
        await self._click(control, named)

    async def fill(self, label: str, value: str, *, role: Role | None = None, within: float | None = None) -> None:
        """Put text into a field, or choose it there if that is a list."""
        field = await self._usable(named := Named(label, "field", role), within)
        with self.acting(f"fill the {named}"):
            if await self._is(field, "select"):
                await self._choose(field, named, value, within)
            elif await self._is(field, "[type=checkbox], [type=radio], [role=checkbox], [role=switch], button"):
                raise await obstacle(self, f"{label!r} takes no text. Use `click` for it.")
            else:
                await field.fill(value)

    async def select(self, label: str, option: str, *, role: Role | None = None, within: float | None = None) -> None:
        """Choose an option by its text, in a <select> or in a list that a click opens."""
        control = await self._usable(named := Named(label, "list", role), within)
        with self.acting(f"select {option!r} in the {named}"):
            if await self._is(control, "select"):
                return await self._choose(control, named, option, within)
            if not await self._is(control, "[role=listbox]"):
                await self._click(control, named)
        entry = Named(option, "option")
        return await self._click(await self._usable(entry, within), entry)

    async def control(self, label: str, *, role: Role | None = None, within: float | None = None) -> ControlState:
        found = await find(self, named := Named(label, "control", role), within)
        with self.acting(f"read the {named}"):
            checked = None
            # Playwright refuses to say this of what cannot be checked.
            with contextlib.suppress(Error):
                checked = await found.is_checked()
            if await self._is(found, "select"):
                value = ", ".join(await found.locator("option:checked").all_inner_texts())
            else:
                value = await (found.input_value if await self._is(found, "input, textarea") else found.inner_text)()
            return ControlState(str(named), value, checked, await found.is_enabled())

    async def sighting(
        self, text: str | TextMatch = "", *, selector: str = "", seconds: float | None = None
    ) -> Sighting:
        """A `TextMatch` is about the whole text of one element, with each run of white space as one space."""
        wanted = TextMatch.of(text)
        if wanted == TextMatch(wanted.contains):
            sighting = await super().sighting(wanted.contains, selector=selector, seconds=seconds)
        else:
            with self.acting(f"look for {(target := _target(wanted, selector))}"):
                shows = functools.partial(self._shows, wanted, selector)
                is_visible = await until(shows, seconds or self.instance.timeouts.page)
            sighting = Sighting(target, is_visible, errors=() if is_visible else tuple(await self.errors()))
        return sighting if sighting.visible else replace(sighting, text=await self._text_from_the_top())

    async def absence(
        self, text: str | TextMatch = "", *, selector: str = "", seconds: float | None = None
    ) -> Sighting:
        wanted = TextMatch.of(text)
        if wanted == TextMatch(wanted.contains):
            return await super().absence(wanted.contains, selector=selector, seconds=seconds)

        async def is_gone() -> bool:
            return not await self._shows(wanted, selector)

        with self.acting(f"look for {(target := _target(wanted, selector))}"):
            await self.settle()
            return Sighting(target, not await until(is_gone, seconds or GRACE_SECONDS))

    def sent(self, path: str, method: str | None = None) -> list[Sent]:
        """The requests of this page to a path on its own host, oldest first."""
        from harness.drivers.host.sent import fitting

        return fitting(self.traffic.to_host, path, method)

    async def keep_picture(self, name: str) -> None:
        """It stays in the report, also if the test passes."""
        stem = KEPT_PICTURE + re.sub(r"[\W_]+", "-", name.removesuffix(".png")).strip("-")[:60]
        names = (f"{stem}{f'-{number}' * (number > 1)}.png" for number in itertools.count(1))
        path = next(path for each in names if not (path := self.instance.store.folder / each).exists())
        with self.acting(f"keep the picture {name!r}"):
            await self.settle()
            await self.raw.screenshot(path=path)
        await self.note_missing_font()

    async def note_missing_font(self) -> None:
        if NO_FONT not in self.notes:
            with contextlib.suppress(Error, Halt):
                self.notes += [NO_FONT] * await self.run("fonts.showsChineseAsBoxes")

    async def _usable(self, named: Named, within: float | None) -> Locator:
        control = await find(self, named, within)
        is_fixed = "[readonly]" if named.kind == "field" else ""

        async def look() -> bool | None:
            return (await control.is_enabled() and not (is_fixed and await self._is(control, is_fixed))) or None

        with self.acting(f"wait for the {named}"):
            if not await patiently(self, look, within):
                raise await obstacle(
                    self, f"the {named} stays {'read-only' if await control.is_enabled() else 'disabled'}"
                )
        return control

    async def _click(self, control: Locator, named: Named) -> None:
        with self.acting(f"click {named.label!r}"):
            try:
                await control.click(trial=True, timeout=self.instance.timeouts.control * 1000)
            except PageTimeout as error:
                # Without such a line, the machine may only be slow.
                if covers := COVERED.findall(error.message):
                    cause = f"the {named} cannot be clicked, because this lies over it: {covers[-1][:200]}"
                    raise await obstacle(self, cause) from None
            await control.click()

    async def _choose(self, select: Locator, named: Named, option: str, within: float | None) -> None:
        """An option's value will do too, in the place of its text."""
        options = select.locator("option:enabled")

        async def look() -> list[str] | None:
            names = await options.evaluate_all("all => all.map(({ label, value }) => [label, value])")
            return next((each for at in (0, 1) for each in names if each[at] == option), None)

        if not (found := await patiently(self, look, within)):
            labels = [" ".join(text.split()) for text in await options.all_text_contents()]
            hint = "" if (near := nearest(option, labels)) is None else f" Did you mean {near!r}?"
            offered = ", ".join(map(repr, labels[:MOST_OPTIONS])) or "none"
            raise Halt(
                "page.action", f"the {named} has no option {option!r}.{hint}\nIt has: {offered}", symptom="unmet"
            )
        await select.select_option(label=found[0])

    async def _is(self, control: Locator, selector: str) -> bool:
        return bool(await control.evaluate("(element, selector) => element.matches(selector)", selector))

    async def _shows(self, wanted: TextMatch, selector: str) -> bool:
        found = self._find(wanted.contains, selector) if wanted.contains or selector else self.raw.locator("body *")
        texts = await found.filter(visible=True).evaluate_all(
            "all => all.map((each) => each.innerText ?? each.textContent)"
        )
        whole = TextMatch(equals=wanted.equals and " ".join(wanted.equals.split()), regex=wanted.regex)
        return _fits_any(whole, tuple(dict.fromkeys(" ".join(text.split()) for text in texts)))

    async def _text_from_the_top(self) -> str:
        """An open dialog's text comes before that of the page behind it."""
        layers: list[str] = []
        with contextlib.suppress(Error):
            layers = (
                [] if self.recording.lost else await self.raw.locator(TOP_LAYER).filter(visible=True).all_inner_texts()
            )
        return "\n".join(dict.fromkeys("\n".join([*reversed(layers), await self.text()]).splitlines()))


@functools.lru_cache(maxsize=1)
def _fits_any(wanted: TextMatch, texts: tuple[str, ...]) -> bool:
    """A page mostly stays the same between two looks, and each search starts a program."""
    return wanted.fits_any(texts)


def _target(wanted: TextMatch, selector: str) -> str:
    return " with ".join(filter(None, [selector, str(wanted)]))
