"""The whole life of one plugin on the real host, from packing to removal."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace

from harness.drivers.packages.pack import examine
from harness.plans.check.bridge import Routing
from harness.plans.check.hooks import Unasked
from harness.plans.config.settings import Settings
from harness.plans.exercise.screens import Touring
from harness.plans.exercise.stages import Exercising
from harness.plans.scenario.saving import host_keys
from harness.run.plan import Course, Plan, Stage
from harness.steps.chat import BuiltInCall, Chat, OldSession, Resume
from harness.steps.coverage import Coverage
from harness.steps.exercise.listing import Contributions, Tally
from harness.steps.host import Leftovers, Start, Stop
from harness.steps.logs import Export, Exports, Histories
from harness.steps.page import Bundle, Page
from harness.steps.plugin import Add, Compose, Imports, Overruled, Pack, Patched, Remove
from harness.steps.session import New, Use
from harness.steps.tools import Presets

MAIN = "main"
BOOT = "start the host"
TURNS = "run turns and a built-in tool call"


def check_plan(settings: Settings) -> Plan:
    """For the plugin that the settings name."""
    profile, plugin = settings.subject.guarded(), settings.config.plugin
    for source in reversed(profile.plugins):
        examine(source)
    return Plan(
        profile=replace(profile, plugins=profile.plugins[:-1]),
        plugin=plugin,
        stages=LifeCycle(settings),
        boots=False,
        host_keys=host_keys(settings, profile, plugin),
        explain=lambda context: context.state(Overruled).lines.copy,
        shows_progress=True,
    )


class LifeCycle:
    def __init__(self, settings: Settings) -> None:
        self._expect = settings.config.expect
        self.pack = Stage(f"pack {settings.config.plugin}", [Pack()])
        self.install = Stage("install it with dsh plugin add", [Add(overrule=True)], [self.pack])
        self.compose = Stage("find its rows in --dump-config", [Compose()], [self.install])
        self.imports = Stage("see that the host has all that it imports", [Imports()], [self.install])
        self.boot = Stage(BOOT, [Start()], [self.compose, self.imports])
        talk = [New(name=MAIN), Chat(chat="Say hello"), BuiltInCall(), Chat(chat="Say goodbye")]
        self.turns = Stage(TURNS, talk, [self.boot])
        self.page = Stage("load the page", [Page(), Bundle()], [self.boot])
        self._routing = Routing(settings, [self.boot])
        self._quick = settings.quick
        self._exercising = Exercising(settings.config.exercise, self.turns)
        self._touring = Touring(settings.config.exercise, self.turns, self.page)
        self._unasked = Unasked(self.turns, settings.config.exercise.without)

    async def __call__(self, course: Course) -> AsyncIterator[Stage]:
        yield self.pack
        # The browser starts on another core meanwhile. If it cannot, the page's stage tries again and says why.
        browser = [asyncio.ensure_future(course.context.rig.browser.connect())] if course.reaches(self.install) else []
        yield self.install
        yield self.compose
        if course.got_through(self.install):
            await self._routing.note_if_untested(course.context)
        yield Stage("see that its whole patch applies", [Patched()], [self.compose])
        yield self.imports
        if not self._quick:
            yield Stage("count which of its code runs", [Coverage(coverage="start")], [self.compose])
        yield self.boot
        await asyncio.gather(*browser, return_exceptions=True)
        for stage in self._use():
            yield stage
        if not self._quick:
            async for stage in self._touring.first_look(course):
                yield stage
        for stage in (*self._expect.stages([self.turns]), *self._routing.before()):
            yield stage
        if self._quick:
            yield Stage("list what it contributes", [Contributions(quick=True)], [self.turns])
        else:
            async for stage in self._in_depth(course):
                yield stage
        for stage in self._leave():
            yield stage

    async def _in_depth(self, course: Course) -> AsyncIterator[Stage]:
        # First, while the plugin's settings are as the user has them.
        async for stage in self._unasked.occasions(course):
            yield stage
        async for stage in self._exercising.stages(course):
            yield stage
        async for stage in self._touring.use(course):
            yield stage
        for stage in self._unasked.growth(course):
            yield stage
        for reload in self._unasked.reload(MAIN):
            for stage in (reload, *self._exercising.after_reload(reload)):
                yield stage
        for stage in self._exercising.before_restart(course):
            yield stage

    def _use(self) -> Iterator[Stage]:
        yield self.turns
        yield Stage("start every preset and compare the tools", [Presets()], [self.turns])
        yield Stage("resume a session from before the install", [OldSession()], [self.turns])
        yield self.page

    def _leave(self) -> Iterator[Stage]:
        exporting = [Exports(), Use(use=MAIN), Export()]
        yield (export := Stage("export the sessions", exporting, [self.turns]))
        yield (restart := Stage("restart the host and open the history", [Stop(), Start(), Histories()], [export]))
        yield Stage("resume the session", [Use(use=MAIN), Resume()], [restart])
        yield from self._routing.after(restart)
        yield from self._exercising.after(restart)
        yield Stage("see which of its listeners ran", [Tally()], [self.turns])
        if not self._quick:
            yield Stage("see which of its functions ran", [Coverage(coverage="report")], [self.boot])
        yield (again := Stage("export the resumed session", exporting, [restart]))
        yield (remove := Stage("remove the plugin", [Stop(), Remove()], [again]))
        yield Stage("restart and open the history without it", [Start(), Histories()], [remove])
        yield Stage("look for files and processes left behind", [Stop(), Leftovers()], [self.boot])
