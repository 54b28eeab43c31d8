"""Look at each of the plugin's screens in English while nothing is stored, then use them in Chinese with its data."""

from collections.abc import AsyncIterator, Iterator

from harness.drivers.exercise.order import DESTROYS, order_of
from harness.evidence.screen import Entry, screen_of
from harness.run.plan import RunSoFar, Stage
from harness.run.trial import Subject, Trial
from harness.steps.calls.explorer import Explorer
from harness.steps.calls.keys import ExerciseKeys
from harness.steps.calls.using import in_order
from harness.steps.calls.verbs import Exercise
from harness.steps.context import Context, Written
from harness.steps.ordinary_use import Chat
from harness.steps.page import Page, Send
from harness.steps.replies import Reply
from harness.steps.running import ReloadPlugin
from harness.steps.screens import Visit
from harness.steps.session import New
from harness.steps.step import Step, TrialStep
from harness.trials.screens.steps import Habits, Slots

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


class UseForTheScreens(TrialStep, Exercise):
    """How far each contribution works is for the trial `calls` to say."""

    def conclude(self, explorer: Explorer) -> None:
        pass

    def authored(self, *, is_last: bool) -> list[Written]:
        return [self.written()]


class ScreensTrial(Trial):
    name = "screens"
    cost = 10

    def __init__(self, keys: ExerciseKeys) -> None:
        self._keys = keys

    def why_idle(self, subject: Subject) -> str:
        if not subject.takes_made_up_calls:
            return "the config names something that the plugin lacks"
        return "" if subject.package.client else "the plugin has no bundle for the page"

    async def stages(self, subject: Subject, run: RunSoFar) -> AsyncIterator[Stage]:
        context = run.context
        yield (page := Stage("load the page", [New(), Chat(chat="Say hello"), Page()]))
        if not (run.got_through(page) and context.open_page and context.plugin_name in context.page.served.bundles):
            return
        yield Stage("list what it puts into the page", [Slots()], [page])
        if not (slots := context.screens.slots) or context.rig.build.has_older_page:
            return
        entries = slots.entries
        yield (start := Stage("look at the screen start", [Visit(visit="start")], [page]))
        is_free = run.got_through(start) and not any(visit.has_dialog for visit in context.screens.visits)
        if is_free and not any(entry.slot in PARTS_OF_THE_HOST for entry in entries):
            yield Stage("use the host's own page", [Habits()], [page])
        for screen in _screens(entries):
            if screen not in ("start", "calls"):
                yield Stage(f"look at the screen {screen}", [Visit(visit=screen, if_reachable=True)], [page])
        yield (opened := Stage("load the page in Chinese", [Page(page="zh")]))
        yield Stage("look at the screen start in Chinese", [Visit(visit="start", if_reachable=True)], [opened])
        if calls := list(self._calls(subject, entries)):
            yield Stage("watch its tools and commands run", [Visit(visit="calls", if_reachable=True), *calls], [opened])
        # Its buttons may delete what the other screens show.
        for screen in sorted(_screens(entries, has_calls=bool(calls)), key=lambda each: each.startswith("settings")):
            names = {entry.name for entry in entries if screen_of(entry, entries) == screen}
            if not names or not names <= context.screens.failed:
                visit = Visit(visit=screen, controls=names.isdisjoint(self._keys.skip), if_reachable=True)
                yield Stage(f"use the screen {screen} in Chinese", [visit], [opened])
        if "reload" not in self._keys.without:
            yield Stage("switch it off and on", [ReloadPlugin()], [opened])

    def summary(self, context: Context) -> str:
        visits = context.screens.visits
        screens, controls = {visit.screen for visit in visits}, sum(len(visit.actions) for visit in visits)
        return f"{len(screens)} screens in light and dark; {controls} controls"

    def _calls(self, subject: Subject, entries: list[Entry]) -> Iterator[Step]:
        """Any of its components may show what its tools do."""
        cards = {entry.key for entry in entries if entry.slot in CARDS}
        own = [each for each in in_order(subject.inventory) if each.plugin and each.label not in self._keys.skip]
        for kind in ("tool", "command"):
            of_kind = [each.name for each in own if each.kind == kind]
            if names := [name for name in of_kind if name in cards or order_of(name) != DESTROYS]:
                yield UseForTheScreens(exercise=kind, names=names, inputs="full")
        if hosts := [name for name in HOST_CALLS if name in cards and all(each.name != name for each in own)]:
            replies = [Reply(call=name, arguments=dict(HOST_CALLS[name])) for name in dict.fromkeys(["write", *hosts])]
            yield Send(send="Use the host's tools", replies=[*replies, Reply(text="Done.")], ends="any")


def _screens(entries: list[Entry], *, has_calls: bool = False) -> list[str]:
    """What is always there, or outside the slots, is seen in a conversation."""
    usual = "calls" if has_calls else "conversation"
    screens = (screen_of(entry, entries) for entry in entries)
    return list(dict.fromkeys([usual, *(usual if each == "conversation" else each for each in screens)]))
