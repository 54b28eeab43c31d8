"""Look at each of the plugin's screens in English while nothing is stored, then use them in Chinese with its data."""

import functools
import time
from collections.abc import AsyncIterator, Iterator, Sequence

from harness.checks import dead
from harness.drivers.host import observer
from harness.evidence.screen import NARROW_WIDTH, USUAL_WIDTH, Visit
from harness.evidence.slots import screen_of, screens_of
from harness.run.plan import RunSoFar, Stage
from harness.run.recovery import recovery_from
from harness.run.trial import Action, Subject, Trial
from harness.steps.calls.examiner import examiner_of
from harness.steps.calls.keys import ExerciseKeys
from harness.steps.calls.settings import SettingsChanger
from harness.steps.context import Context
from harness.steps.page import Page, sources_for_page
from harness.steps.running import ReloadPlugin
from harness.steps.screens import serving, visits_of
from harness.steps.session import New
from harness.trials.screens import data, requests, worlds
from harness.trials.screens.steps import Habits, HabitsAfterUse, ListParts, Tour

# A plugin that fills one of these has its own way to do what `habits` does.
PARTS_OF_THE_HOST = (
    *("root", "sidebar", "sidebar.settings", "settings.launcher", "main.conversation", "conversation.session"),
    *("conversation.composer.bar", "conversation.chat.flow"),
)
EMPTY, WITH_DATA, AS_INSTALLED = "while nothing is stored", "with its data", "with its settings put back"
BEFORE_USE, AFTER_USE = "before its controls were used", "after its controls were used"
# The counts keep runs alike, and the times bound a slow page. Each is for all screens together.
MOST_SCREENS, MOST_USES, LOOKING_SECONDS, USING_SECONDS = 40, 240, 90, 120
LEAST_USES = 10
WORLD_SECONDS = 30


class ScreensTrial(Trial):
    name = "screens"
    cost = 10
    needs = ("screens", "page errors", "callables")

    def __init__(self, keys: ExerciseKeys, minutes: float = 0) -> None:
        self._keys = keys
        self._minutes = minutes

    def why_idle(self, subject: Subject) -> str:
        if not subject.takes_made_up_calls:
            return "the config names something that the plugin lacks"
        return "" if subject.package.client else "the plugin has no bundle for the page"

    async def stages(self, subject: Subject, run: RunSoFar) -> AsyncIterator[Stage]:
        context = run.context
        yield (greeted := Stage("run a turn", [New(), data.Greet()]))
        shown = context.current
        yield (page := Stage("load the page", [Page()], [greeted]))
        if not (shown and run.got_through(page) and context.plugin_name in context.page.served.bundles):
            return
        context.page.last_session = shown.session
        yield Stage("list what it puts into the page", [parts := ListParts()], [page])
        if context.rig.build.has_older_page or not parts.has_listed:
            return
        tour = _Tour(subject, run, self._keys, parts, self._minutes)
        for stage in tour.look(greeted, page):
            yield stage
        async for stage in tour.use(greeted):
            yield stage
        await tour.conclude()

    def summary(self, context: Context) -> str:
        visits = visits_of(context)
        screens = len({visit.screen for visit in visits})
        controls = len({(use.control, use.key) for visit in visits if visit.has_used_controls for use in visit.uses})
        return f"{screens} screen{'s' * (screens != 1)} in light and dark; {controls} control{'s' * (controls != 1)}"


class _Tour:
    """The stages after the plugin's parts are listed. Each is made when the one before it has been taken."""

    def __init__(self, subject: Subject, run: RunSoFar, keys: ExerciseKeys, parts: ListParts, minutes: float) -> None:
        self._subject, self._run, self._context, self._keys = subject, run, run.context, keys
        self._entries, self._items, self._unused_slots = parts.entries, parts.items, parts.unused_slots
        self._scale = max(1, 60 * minutes / USING_SECONDS)
        self._uses_left = int(MOST_USES * self._scale)
        self._habits: Stage | None = None

    def look(self, *needs: Stage) -> Iterator[Stage]:
        deadline = time.monotonic() + LOOKING_SECONDS * self._scale
        yield (start := Stage("look at the screen start", [Tour(visit="start", when=EMPTY, if_reachable=False)], needs))
        has_dialog = any(visit.has_dialog or visit.covered for visit in self._visits)
        if (
            self._run.got_through(start)
            and not has_dialog
            and all(each.slot not in PARTS_OF_THE_HOST for each in self._entries)
        ):
            self._habits = Stage("use the host's own page", [Habits()], needs)
            yield self._habits
        for at, screen in enumerate(screens_of(self._entries, "conversation")):
            if screen != "start" and self._has_time(deadline, screen, at):
                yield Stage(f"look at the screen {screen}", [Tour(visit=screen, when=EMPTY)], needs)
        for screen in ("conversation", "start"):
            if any(visit.screen == screen and visit.drawn for visit in self._visits):
                narrow = Tour(visit=screen, when=EMPTY, width=NARROW_WIDTH)
                yield Stage(f"look at the screen {screen} in a narrow window", [narrow], needs)

    async def use(self, greeted: Stage) -> AsyncIterator[Stage]:
        context, inventory, skip = self._context, self._subject.inventory, self._keys.skip
        shown = context.open_page and context.page.last_session
        is_in_conversation = any(screen_of(each, self._entries) == "conversation" for each in self._entries) or any(
            "" in visit.drawn for visit in self._visits
        )
        watched = data.watched_calls(inventory, self._entries, skip) if is_in_conversation else []
        stored = [greeted]
        # A page that is open would draw each of these turns.
        await context.close_page()
        if not watched and (storing := data.storing_calls(inventory, skip)):
            yield (filled := Stage("let it store something", storing, [greeted]))
            stored += [filled] * self._run.got_through(filled)
        changer = SettingsChanger(context, await examiner_of(context), skip) if context.rig.running else None
        if changer and self._subject.has_settings:
            yield Stage("change its settings", [Action(action=changer.change)], [greeted])
        yield (opened := Stage("load the page in Chinese", [Page(page="zh")], stored))
        if not (self._run.got_through(opened) and changer):
            return
        context.page.last_session = shown if shown in context.rig.sessions else None
        if any(visit.screen == "start" and visit.mounted + visit.drawn for visit in self._visits):
            yield Stage("look at the screen start in Chinese", [Tour(visit="start", when=BEFORE_USE)], [opened])
        if is_in_conversation or not self._entries:
            yield Stage("watch a turn at work", [data.WatchATurn()], [opened])
        if watched:
            yield Stage("watch its tools and commands run", [Tour(visit="calls", when=BEFORE_USE), *watched], [opened])
        deadline = time.monotonic() + USING_SECONDS * self._scale
        screens = [
            *screens_of(self._entries, "calls" if watched else "conversation"),
            *["slash-menu"] * bool(self._items),
        ]
        # Its buttons may delete what the other screens show.
        for stage in self._using(
            sorted(screens, key=lambda each: each.startswith("settings")), WITH_DATA, deadline, opened
        ):
            yield stage
        if changer.changes and (hidden := [screen for screen in screens if _has_lost_something(self._visits, screen)]):
            yield (
                restored := Stage("put its settings back", [Action(action=changer.restore), Page(page="zh")], [opened])
            )
            for stage in self._using(hidden, AS_INSTALLED, deadline, restored):
                yield stage
        for stage in self._after_use(opened):
            yield stage

    async def conclude(self) -> None:
        context = self._context
        listed = (await observer.inventory(context.rig) if context.rig.running else None) or self._subject.inventory
        usual = [visit for visit in self._visits if not visit.world]
        for remark in dead.remarks(usual, lambda path: bool(serving(listed, path))):
            context.mark(*remark)
        code = "\n".join((await sources_for_page(context)).values()) if self._unused_slots else ""
        for remark in dead.unfilled_slots(self._unused_slots, code, self._visits):
            context.mark(*remark)
        for use in (use for visit in usual for use in visit.uses if use.gesture == "pick"):
            state, reason = dead.standing_of_pick(use)
            context.mark("page command", use.control.label, state, reason)

    @property
    def _visits(self) -> list[Visit]:
        return visits_of(self._context)

    def _has_time(self, deadline: float, screen: str, done: int) -> bool:
        if not (has_time := time.monotonic() < deadline and done < MOST_SCREENS * self._scale):
            self._context.note(f"there was no time left for the screen {screen}. --minutes N gives more")
        return has_time

    def _using(self, screens: Sequence[str], when: str, deadline: float, needed: Stage) -> Iterator[Stage]:
        for at, screen in enumerate(screens):
            if not self._has_time(deadline, screen, at):
                continue
            # A screen may take more than its share, as most need little.
            share, now, before = min(1, 2 / (len(screens) - at + 1)), time.monotonic(), len(self._visits)
            visit = Tour(
                visit=screen,
                when=when,
                controls=True,
                skip=self._keys.skip,
                most_uses=max(LEAST_USES, int(self._uses_left * share)),
                deadline=now + (deadline - now) * share,
            )
            yield Stage(f"use the screen {screen} {when}", [visit], [needed])
            for each in self._visits[before:]:
                self._uses_left -= len(each.uses)
                if each.shortfall and not each.lost:
                    self._context.note(f"not all controls of the screen {screen} were used: {each.shortfall}")

    def _after_use(self, opened: Stage) -> Iterator[Stage]:
        if any(visit.has_used_controls and visit.uses for visit in self._visits):
            yield Stage("look at the screen start again", [Tour(visit="start", when=AFTER_USE)], [opened])
            last = self._visits[-1]
            is_free = last.screen == "start" and not (last.covered or last.has_dialog)
            if is_free and self._habits and self._run.got_through(self._habits):
                yield Stage("use the host's own page again", [HabitsAfterUse()], [opened])
        if "reload" not in self._keys.without:
            yield (reloaded := Stage("switch it off and on", [ReloadPlugin()], [opened]))
            yield from recovery_from(reloaded, self._run)
        seconds = WORLD_SECONDS * self._scale
        if worlds.online_screens(self._visits):
            failing = worlds.FailServices(skip=self._keys.skip, seconds=seconds)
            yield Stage("let its online services fail", [failing], [opened])
        if self._subject.can_do_more:
            yield Stage(
                "switch its features on", [worlds.WithFeatures(skip=self._keys.skip, seconds=seconds)], [opened]
            )
        if inputs := requests.inputs_from(self._visits, self._subject.inventory):
            sending = functools.partial(self._send_again, inputs)
            yield Stage("vary the requests of its page", [Action(action=sending)])

    async def _send_again(self, inputs: requests.Inputs) -> None:
        await self._context.close_page()
        await requests.send_again(self._context, self._keys, inputs)


def _has_lost_something(visits: Sequence[Visit], screen: str) -> bool:
    """Whether an entry or a control of the first look is gone, as a changed setting may hide it."""
    same = "conversation" if screen == "calls" else screen
    first = next((each for each in visits if (each.screen, each.when, each.width) == (same, EMPTY, USUAL_WIDTH)), None)
    last = next((each for each in visits if (each.screen, each.when) == (screen, WITH_DATA)), None)
    if not (first and last) or any(error.kind == "crash" for error in last.arrival.errors):
        return False
    return bool(set(first.drawn) - set(last.drawn)) or len(last.controls) < len(first.controls)
