"""Cause what hooks listen for, and watch what the plugin does to turns."""

import functools
from collections.abc import AsyncIterator

from harness.checks import contributions
from harness.drivers.host import observer
from harness.run.leaving import leaving_stages
from harness.run.plan import RunSoFar, Stage
from harness.run.trial import Action, Subject, Trial
from harness.steps.calls.inventory import Tally
from harness.steps.calls.keys import ExerciseKeys
from harness.steps.calls.kinds import kind_of
from harness.steps.context import Context
from harness.steps.growth import Repeat
from harness.steps.ordinary_use import Chat
from harness.steps.running import ReloadPlugin
from harness.steps.session import New, Use
from harness.trials.hooks.messages import AwkwardMessages
from harness.trials.hooks.occasions import NAMES, Cause

SESSION = "hooks"


class HooksTrial(Trial):
    name = "hooks"
    cost = 6

    def __init__(self, keys: ExerciseKeys) -> None:
        self._without = keys.without

    def why_idle(self, subject: Subject) -> str:
        """A plugin that registers nothing may have changed the host's services by hand."""
        name, composition = subject.package.name, subject.composition
        modules = [row.module for row in composition.rows if row.owner == name]
        changes_rows = any(by == name for _, by in composition.patched) or not all(
            each.startswith(name) for each in modules
        )
        own = [each for each in subject.inventory if each.plugin]
        takes_part = changes_rows or not own or not all(kind_of(each.kind).only_when_called for each in own)
        return "" if takes_part else "the plugin acts only when it is called"

    async def stages(self, subject: Subject, run: RunSoFar) -> AsyncIterator[Stage]:
        if self._without:
            run.context.note(f"the config leaves out these stages: {', '.join(self._without)}")
        yield (ready := Stage("run a turn", [New(name=SESSION), Chat(chat="Say hello")]))
        names = Action(action=functools.partial(_judge_event_names, run.context, subject))
        yield Stage("see that the host has the events that it listens for", [names])
        yield Stage("send awkward messages", [AwkwardMessages()], [ready])
        for name in NAMES if "hooks" not in self._without else ():
            yield Stage(f"cause: {name}", [Use(use=SESSION), Cause(cause=name)], [ready])
        if "growth" not in self._without:
            yield Stage("repeat a turn and watch its cost", [Repeat()], [ready])
        if "reload" not in self._without:
            yield Stage(
                "switch it off and on", [ReloadPlugin(), Use(use=SESSION), Chat(chat="Are you still there")], [ready]
            )
        yield Stage("see which of its listeners ran", [Tally()])
        async for stage in leaving_stages(run):
            yield stage

    def summary(self, context: Context) -> str:
        ran = sum(
            kind_of(each.kind).runs_by_itself and each.state != "not exercised" for each in context.report.contributions
        )
        turns = len({request.prompt for request in context.rig.model.requests if request.prompt})
        return f"{turns} turns, in which {ran} of its listeners and parts of the prompt ran"


async def _judge_event_names(context: Context, subject: Subject) -> None:
    listened = [each.name for each in subject.inventory if each.kind == "hook"]
    known = await observer.ask(context.rig, "events", list[str]) if listened else None
    code = "\n".join((await context.sources()).values())
    for name, fault in contributions.misspelt_events(listened, known, code).items() if known else ():
        context.mark("hook", name, "fail", "the host has no such event")
        context.record(fault)
