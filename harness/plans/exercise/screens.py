"""Look at each of the plugin's screens in English while nothing is stored, then use them in Chinese with its data."""

from collections.abc import AsyncIterator, Iterator

from harness.drivers.exercise.values import DESTROYS, order_of
from harness.evidence.screen import Entry, screen_of
from harness.plans.exercise.keys import ExerciseKeys
from harness.run.plan import Course, Stage
from harness.steps.context import Context
from harness.steps.exercise.calls import Exercise
from harness.steps.exercise.settings import Changes, VarySettings
from harness.steps.exercise.state import Exercised
from harness.steps.page import Page, ReloadPage, Send
from harness.steps.replies import Reply
from harness.steps.screens import Habits, Slots, Toured, Visit
from harness.steps.step import Step

# A plugin that fills one of these has its own way to do what `habits` does.
PARTS_OF_THE_HOST = (
    *("root", "sidebar", "sidebar.settings", "settings.launcher", "main.conversation", "conversation.session"),
    *("conversation.composer.bar", "conversation.chat.flow"),
)
CARDS = ("tool.call.toolview", "conversation.chat.commandview")
FILE = "dsh-e2e-card.txt"
# For a plugin that draws the card of one of the host's tools.
HOST_CALLS: dict[str, dict[str, str]] = {
    "write": {"file_path": FILE, "content": "one\n二\n"},
    "read": {"file_path": FILE},
    "edit": {"file_path": FILE, "old_string": "one", "new_string": "1"},
    "glob": {"pattern": FILE},
    "grep": {"pattern": "二", "path": FILE},
    "bash": {"command": "echo one", "description": "Say one"},
}


class Touring:
    """`running` is the stage after which the host runs turns, and `page` the one that has opened the page."""

    def __init__(self, keys: ExerciseKeys, running: Stage, page: Stage) -> None:
        self._keys = keys
        self._running = running
        self._page = page
        self._entries: list[Entry] | None = None

    async def first_look(self, course: Course) -> AsyncIterator[Stage]:
        if not (course.got_through(self._page) and course.got_through(self._running)):
            return
        context = course.context
        if not (context.open_page and context.plugin_name in context.page.served.bundles):
            return
        needs = [self._running, self._page]
        yield Stage("list what it puts into the page", [Slots()], needs)
        if not (slots := context.state(Toured).slots) or context.rig.build.has_older_page:
            return
        self._entries = slots.entries
        yield (start := Stage("look at the screen start", [Visit(visit="start")], needs))
        is_free = course.got_through(start) and not any(visit.has_dialog for visit in context.state(Toured).visits)
        if is_free and not any(entry.slot in PARTS_OF_THE_HOST for entry in slots.entries):
            yield Stage("use the host's own page", [Habits()], needs)
        for screen in self._screens():
            if screen not in ("start", "calls"):
                yield Stage(f"look at the screen {screen}", [Visit(visit=screen, if_reachable=True)], needs)

    async def use(self, course: Course) -> AsyncIterator[Stage]:
        if self._entries is None:
            return
        yield (opened := Stage("load the page in Chinese", [Page(page="zh")], [self._running]))
        yield Stage("look at the screen start in Chinese", [Visit(visit="start", if_reachable=True)], [opened])
        if calls := list(self._calls(course.context.state(Exercised))):
            watch = Visit(visit="calls", if_reachable=True)
            yield Stage("watch its tools and commands run", [watch, *calls], [opened])
        failed = course.context.state(Toured).failed
        # Its buttons may delete what the other screens show.
        for screen in sorted(self._screens(has_calls=bool(calls)), key=lambda each: each.startswith("settings")):
            names = {entry.name for entry in self._entries if screen_of(entry, self._entries) == screen}
            if not names or not names <= failed:
                visit = Visit(visit=screen, controls=names.isdisjoint(self._keys.skip), if_reachable=True)
                yield Stage(f"use the screen {screen} in Chinese", [visit], [opened])
                if visit.controls and _may_be_hidden_by_settings(course.context, screen):
                    change = VarySettings(vary_settings="change", skip=self._keys.skip)
                    steps = [VarySettings(vary_settings="restore"), ReloadPage(), visit, change]
                    yield Stage(f"use the screen {screen} with its settings put back", steps, [opened])

    def _screens(self, *, has_calls: bool = False) -> list[str]:
        """What is always there, or outside the slots, is seen in a conversation."""
        entries = self._entries or []
        usual = "calls" if has_calls else "conversation"
        screens = (screen_of(entry, entries) for entry in entries)
        return list(dict.fromkeys([usual, *(usual if each == "conversation" else each for each in screens)]))

    def _calls(self, exercised: Exercised) -> Iterator[Step]:
        """Any of its components may show what its tools do. One that has a card gets every kind of input."""
        entries = self._entries or []
        cards = {entry.key for entry in entries if entry.slot in CARDS}
        own = [each for each in exercised.found.get("", []) if (each.kind, each.name) in exercised.attempts]
        own.sort(key=lambda each: order_of(each.name))
        for kind in ("tool", "command"):
            names = [each.name for each in own if each.kind == kind]
            if plain := [name for name in names if name not in cards and order_of(name) != DESTROYS]:
                yield Exercise(exercise=kind, names=plain, inputs="full")
            if drawn := [name for name in names if name in cards]:
                yield Exercise(exercise=kind, names=drawn)
        if hosts := [name for name in HOST_CALLS if name in cards and all(each.name != name for each in own)]:
            replies = [Reply(call=name, arguments=dict(HOST_CALLS[name])) for name in dict.fromkeys(["write", *hosts])]
            yield Send(send="Use the host's tools", replies=[*replies, Reply(text="Done.")], ends="any")


def _may_be_hidden_by_settings(context: Context, screen: str) -> bool:
    """Whether something of the first look is gone from the screen that was just visited."""
    toured = context.state(Toured)
    if not (context.state(Changes).made and toured.visits and toured.visits[-1].screen == screen):
        return False
    same = "conversation" if screen == "calls" else screen
    before = {entry for visit in toured.visits[:-1] if visit.screen == same for entry in visit.drawn}
    return bool(before - toured.visits[-1].drawn - toured.failed)
