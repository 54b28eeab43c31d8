"""Cause what hooks listen for, and watch what the plugin does to turns."""

from collections.abc import AsyncIterator, Iterator, Sequence

from harness.run.leaving import leaving_stages
from harness.run.plan import RunSoFar, Stage
from harness.run.recovery import recovery_from
from harness.run.trial import Subject, Trial
from harness.steps.calls.inventory import Tally
from harness.steps.calls.keys import ExerciseKeys
from harness.steps.calls.kinds import kind_of
from harness.steps.context import Context
from harness.steps.growth import Repeat
from harness.steps.ordinary_use import Chat
from harness.steps.session import New, Use
from harness.trials.hooks.dead import DeadListeners, TroubledListeners
from harness.trials.hooks.heavy_use import WAYS_TO_USAGE
from harness.trials.hooks.messages import AwkwardMessages
from harness.trials.hooks.occasions import NAMES, Cause, Name
from harness.trials.hooks.switching import RowsOff, UseWhileOff
from harness.trials.hooks.worlds import FailServices, Online, WithFeatures

SESSION = "hooks"


class HooksTrial(Trial):
    name = "hooks"
    cost = 6
    needs = ("listeners", "errors", "holdings")

    def __init__(self, keys: ExerciseKeys) -> None:
        self._without, self._skip = keys.without, keys.skip

    def why_idle(self, subject: Subject) -> str:
        has_work = _acts_unasked(subject) or self._switches_rows(subject) or self._has_other_worlds(subject)
        return "" if has_work else "the plugin acts only when it is called"

    async def stages(self, subject: Subject, run: RunSoFar) -> AsyncIterator[Stage]:
        context, acts_unasked = run.context, _acts_unasked(subject)
        if self._without:
            context.note(f"the config leaves out these stages: {', '.join(self._without)}")
        reads_usage = await context.has_in_code(WAYS_TO_USAGE)
        occasions = [name for name in NAMES if (name != "full context" or reads_usage) and "hooks" not in self._without]
        online = Online(context)
        ready = Stage("run a turn", [New(name=SESSION), Chat(chat="Say hello")])
        reloading = [UseWhileOff(rows=subject.own_rows), Use(use=SESSION), Chat(chat="Are you still there")]
        reload = [Stage("switch it off and on", reloading, [ready])] * ("reload" not in self._without and acts_unasked)
        for stage in self._uses(ready, occasions, online) if acts_unasked else ():
            yield stage
        for stage in reload:
            yield stage
        if acts_unasked:
            yield Stage("see which of its listeners ran", [Tally(), TroubledListeners()])
        mended = [each for stage in reload for each in recovery_from(stage, run)]
        for stage in mended:
            yield stage
        if occasions and (online or subject.starts_online):
            failing = FailServices(occasions=online.occasions, anew=subject.starts_online)
            yield Stage("let its online services fail", [failing], mended or reload)
        if occasions and subject.can_do_more:
            yield Stage(
                "switch its features on", [WithFeatures(occasions=occasions, skip=self._skip)], mended or reload
            )
        if self._switches_rows(subject):
            yield Stage("switch each of its rows off", [RowsOff(rows=subject.own_rows)], reload)
        async for stage in leaving_stages(run):
            yield stage

    def _uses(self, ready: Stage, occasions: Sequence[Name], online: Online) -> Iterator[Stage]:
        yield ready
        yield Stage("send awkward messages", [AwkwardMessages()], [ready])
        online.note(None)
        for name in occasions:
            yield Stage(f"cause: {name}", [Use(use=SESSION), Cause(cause=name)], [ready])
            online.note(name)
        if "growth" not in self._without:
            yield Stage("repeat a turn and watch its cost", [Repeat()], [ready])
        yield Stage("see that the host has the events that it listens for", [DeadListeners()])

    def _has_other_worlds(self, subject: Subject) -> bool:
        return "hooks" not in self._without and (subject.can_do_more or subject.starts_online)

    def _switches_rows(self, subject: Subject) -> bool:
        return len(subject.own_rows) > 1 and "reload" not in self._without

    def summary(self, context: Context) -> str:
        own = (each for each in context.report.contributions if kind_of(each.kind).runs_by_itself and not each.is_dead)
        ran = sum(each.state != "not exercised" for each in own)
        turns = len({request.prompt for request in context.rig.model.requests if request.prompt})
        counted = f"{turns} turn{'s' * (turns != 1)}"
        return f"{counted}; {ran} of its hooks and prompt parts ran" if turns else "none of its hooks had to run"


def _acts_unasked(subject: Subject) -> bool:
    kinds = subject.listed_kinds
    return not kinds or not all(kind_of(kind).only_when_called for kind in kinds)
