"""Use the web UI as a user does."""

from collections.abc import Collection
from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from harness.checks import expected, export, page
from harness.checks.plugin import page as plugin_page
from harness.checks.result import Result
from harness.drivers.packages.contents import client_sources
from harness.steps.context import Context
from harness.steps.keys import Language, Name, Text, one_of
from harness.steps.page_errors import judge_load
from harness.steps.session import ScriptedTurn, with_preset
from harness.steps.step import Step
from harness.system.documents import Section
from harness.system.fields import Seconds
from harness.system.waiting import until

# For a repaint, which may lag a moment behind the change of theme.
SETTLE_SECONDS = 3

Theme = Annotated[Literal["light", "dark"], one_of("light", "dark")]


class Page(Step):
    """Open the web UI. It must become usable. Later steps act on the session on screen."""

    verb = "page"
    page: Language = "en"
    """Its language."""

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


class Click(Step):
    """Click something in the page."""

    verb = "click"
    needs = "page"
    click: Text
    """Its text or label."""

    async def take(self, context: Context) -> None:
        await context.page.click(self.click)

    @property
    def sought(self) -> Collection[str]:
        return [self.click]


class Fill(Step):
    """Put text into a field of the page, or choose from a list."""

    verb = "fill"
    needs = "page"
    fill: Text
    """Its label or placeholder."""
    value: str
    """What replaces the field's text, or the option to choose."""

    async def take(self, context: Context) -> None:
        await context.page.fill(self.fill, str(context.fill(self.value)))

    @property
    def sought(self) -> Collection[str]:
        return [self.fill]


class Press(Step):
    """Press a key in the page, where the focus is."""

    verb = "press"
    needs = "page"
    press: Text
    """Such as Enter, Escape or Control+K."""

    async def take(self, context: Context) -> None:
        await context.page.press(self.press)


class Open(Step):
    """Open a session from the page's sidebar. That resumes it."""

    verb = "open"
    needs = "page"
    open: Name
    """The name that `new` gave it."""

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
    """Text to look for."""
    selector: str = ""
    """A CSS or Playwright selector. With `text`, the element must hold that text."""

    @model_validator(mode="after")
    def _has_a_target(self) -> Self:
        if not self.text.strip() and not self.selector.strip():
            raise ValueError("add `text` or `selector`")
        return self


class Sight(Target):
    """Something that the open page must show."""

    within: Seconds | None = None
    """How many seconds to wait for it. Default: the page's deadline."""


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
