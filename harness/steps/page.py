"""Use the web UI as a user does."""

from collections.abc import Collection
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from harness.checks import expected, export, page
from harness.checks.plugin import page as plugin_page
from harness.checks.result import Result
from harness.drivers.packages.contents import client_sources
from harness.evidence.page import Sighting
from harness.steps.context import Context
from harness.steps.keys import Language, Name, Pattern, Text, filled_pattern, one_of, refuse_empty
from harness.steps.page_errors import judge_load
from harness.steps.session import ScriptedTurn, with_preset
from harness.steps.step import Step
from harness.system.documents import Section
from harness.system.fields import Seconds
from harness.system.matching import TextMatch
from harness.system.waiting import until

# For a repaint, which may lag a moment behind the change of theme.
SETTLE_SECONDS = 3

Theme = Annotated[Literal["light", "dark"], one_of("light", "dark")]


class Page(Step):
    """Open the web UI. It must become usable. Later steps act on the session on screen."""

    verb = "page"
    page: Language = "en"
    """The page's language."""

    async def take(self, context: Context) -> None:
        await context.close_page()
        context.open_page = await context.rig.page(language=self.page, wait=False)
        await _judge_load(context)


class ReloadPage(Step):
    """Load the page again, as F5 does. It must become usable."""

    verb = "reload_page"
    needs = "page"
    reload_page: None = None

    async def take(self, context: Context) -> None:
        await context.page.load(wait=False)
        await _judge_load(context)


async def _judge_load(context: Context) -> None:
    state = await context.page.state()
    for boots in await judge_load(context, state):
        if boots or not context.plugin_name:
            context.record(boots)
        else:
            context.record(plugin_page.with_wrong_id(boots, context.plugin_name, await sources_for_page(context)))
    if state.usable:
        context.go_to(await context.page.session())


async def sources_for_page(context: Context) -> dict[str, str]:
    return client_sources(await context.package(), await context.sources())


class Pick(Step):
    """Choose a preset in the page's picker."""

    verb = "pick"
    needs = "page"
    pick: Name
    """The preset's id."""

    async def take(self, context: Context) -> None:
        await with_preset(context, self.pick, context.page.pick_preset)
        context.go_to(await context.page.session()).switched = True

    @property
    def sought(self) -> Collection[str]:
        return [self.pick]


class Send(ScriptedTurn):
    """Type a prompt in the page, send it, and wait for its turn to end."""

    verb = "send"
    needs = "page"
    send: Text
    """What the user types."""

    async def take(self, context: Context) -> None:
        context.go_to(await context.page.session())
        prompt = str(context.fill(self.send))
        self.judge(context, await context.page.send(prompt, *self.scripted(context), **self.options(context)))


class Picture(Step):
    """Keep a picture of the page in the report. The report has a note if the machine has no font for Chinese."""

    verb = "picture"
    needs = "page"
    only_looks = True
    picture: Text
    """The picture's file is named after this text."""

    async def take(self, context: Context) -> None:
        await context.page.keep_picture(str(context.fill(self.picture)))


class Press(Step):
    """Press a key in the page, where the focus is."""

    verb = "press"
    needs = "page"
    press: Text
    """The key, such as `Enter`, `Escape` or `Control+K`."""

    async def take(self, context: Context) -> None:
        await context.page.press(self.press)


class Open(Step):
    """Open a session from the page's sidebar. That resumes it."""

    verb = "open"
    needs = "page"
    open: Name
    """The name that the step `new` gave the session."""

    async def take(self, context: Context) -> None:
        await context.page.open_session(context.find(self.open).session)
        context.go_to(await context.page.session())


class Download(Step):
    """Download the session on screen through the page's menu, and check it as `export` does."""

    verb = "download"
    needs = "page"
    download: None = None

    async def take(self, context: Context) -> None:
        context.go_to(await context.page.session())
        context.expect(export.downloads(await context.page.download_log()))
        with context.page.acting("close the download's dialog"):
            await context.page.raw.keyboard.press("Escape")


class Target(Section):
    """Something that the open page must show."""

    text: str = ""
    """The text to look for, in any letter case."""
    selector: str = ""
    """A CSS or Playwright selector. With `text`, the element must hold that text."""

    @model_validator(mode="after")
    def _has_a_target(self) -> Self:
        if not self.text.strip() and not self.selector.strip():
            raise ValueError("add `text` or `selector`")
        return self


class Sight(Target):
    """Something in the open page. All the keys that are given must hold for one element."""

    equals: str | None = None
    """The element's whole text is exactly this. Each run of white space counts as one space."""
    regex: Pattern | None = None
    """The element's text has a match of this regular expression, in Python's syntax."""
    within: Seconds | None = None
    """How many seconds to wait for it. Without this key, `timeouts.page` holds."""

    @model_validator(mode="before")
    @classmethod
    def _text_is_there(cls, data: Any) -> Any:
        refuse_empty(data, "equals", "regex")
        if isinstance(data, dict) and "contains" in data:
            raise ValueError("write `text` in the place of `contains`")
        return data

    @model_validator(mode="after")
    def _has_a_target(self) -> Self:
        if not any((each or "").strip() for each in (self.text, self.selector, self.equals, self.regex)):
            raise ValueError("add `text` or `selector`, `equals` or `regex`")
        return self

    def _wanted(self, context: Context) -> TextMatch:
        equals = self.equals and str(context.fill(self.equals))
        return TextMatch(str(context.fill(self.text)), equals, self.regex and filled_pattern(self.regex, context.fill))

    async def sighting(self, context: Context) -> Sighting:
        return await context.page.sighting(self._wanted(context), selector=self.selector, seconds=self.within)

    async def absence(self, context: Context) -> Sighting:
        return await context.page.absence(self._wanted(context), selector=self.selector, seconds=self.within)

    @property
    def sought(self) -> list[str]:
        return list(filter(None, [self.text or self.equals or self.selector.lstrip(".#")]))


def _as_sight(value: Any) -> Any:
    return {"text": value} if isinstance(value, str) else value


SightOrText = Annotated[Sight, BeforeValidator(_as_sight, json_schema_input_type=Sight | str)]


class Legible(Target):
    """Something that the page must show, in a colour that can be told from its background."""

    themes: list[Theme] = Field(default=["light", "dark"], min_length=1)
    """The colour schemes to look in."""


class Look(Step):
    """Look for something in each theme, and see that it can be read. The page stays as it is at the first problem."""

    verb = "look"
    needs = "page"
    only_looks = True
    look: Legible

    async def take(self, context: Context) -> None:
        for theme in self.look.themes:
            await context.page.set_theme(dark=theme == "dark")
            sighting = await context.page.sighting(self.look.text, selector=self.look.selector)
            target = f"{sighting.target} in the {theme} theme"
            context.expect(page.shows(replace(sighting, target=target)))
            for result in await self._legible(context, target):
                context.expect(result)

    async def _legible(self, context: Context, target: str) -> list[Result]:
        results: list[Result] = []

        async def settled() -> bool:
            contrast = await context.page.contrast(self.look.text, selector=self.look.selector)
            results[:] = [] if contrast is None else [expected.legible(target, contrast)]
            return all(results)

        await until(settled, SETTLE_SECONDS)
        return results

    @property
    def sought(self) -> Collection[str]:
        return [self.look.text or self.look.selector.lstrip(".#")]
