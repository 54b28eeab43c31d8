"""Cause what hooks listen for, and watch what the plugin does to turns."""

import contextlib
from collections.abc import AsyncIterator, Iterator

from harness.run.leaving import leaving_stages
from harness.run.plan import RunSoFar, Stage
from harness.run.trial import Subject, Trial
from harness.steps.calls.inventory import Tally
from harness.steps.calls.keys import ExerciseKeys
from harness.steps.calls.kinds import kind_of
from harness.steps.context import Context, Written
from harness.steps.growth import Repeat
from harness.steps.ordinary_use import Chat
from harness.steps.session import New, Use
from harness.steps.step import TrialStep
from harness.system.errors import RpcError
from harness.trials.hooks.dead import DeadListeners, TroubledListeners
from harness.trials.hooks.heavy_use import WAYS_TO_USAGE
from harness.trials.hooks.messages import AwkwardMessages
from harness.trials.hooks.occasions import NAMES, Cause
from harness.trials.hooks.switching import RowsOff, UseWhileOff

SESSION = "hooks"


class HooksTrial(Trial):
    name = "hooks"
    cost = 6
    needs = ("listeners", "errors", "holdings")

    def __init__(self, keys: ExerciseKeys) -> None:
        self._without = keys.without

    def why_idle(self, subject: Subject) -> str:
        return (
            "" if _acts_unasked(subject) or self._switches_rows(subject) else "the plugin acts only when it is called"
        )

    async def stages(self, subject: Subject, run: RunSoFar) -> AsyncIterator[Stage]:
        if self._without:
            run.context.note(f"the config leaves out these stages: {', '.join(self._without)}")
        ready = Stage("run a turn", [OpenWorkspace(), New(name=SESSION), Chat(chat="Say hello")])
        reloading = [UseWhileOff(rows=subject.own_rows), Use(use=SESSION), Chat(chat="Are you still there")]
        reload = [Stage("switch it off and on", reloading, [ready])] * ("reload" not in self._without)
        if _acts_unasked(subject):
            reads_usage = await run.context.has_in_code(WAYS_TO_USAGE)
            for stage in (ready, *self._uses(ready, reads_usage=reads_usage), *reload):
                yield stage
            yield Stage("see which of its listeners ran", [Tally(), TroubledListeners()])
        if self._switches_rows(subject):
            yield Stage(
                "switch each of its rows off", [RowsOff(rows=subject.own_rows)], reload * _acts_unasked(subject)
            )
        async for stage in leaving_stages(run):
            yield stage

    def _uses(self, ready: Stage, *, reads_usage: bool) -> Iterator[Stage]:
        yield Stage("send awkward messages", [AwkwardMessages()], [ready])
        for name in NAMES if "hooks" not in self._without else ():
            if name != "full context" or reads_usage:
                yield Stage(f"cause: {name}", [Use(use=SESSION), Cause(cause=name)], [ready])
        if "growth" not in self._without:
            yield Stage("repeat a turn and watch its cost", [Repeat()], [ready])
        yield Stage("see that the host has the events that it listens for", [DeadListeners()])

    def _switches_rows(self, subject: Subject) -> bool:
        return len(subject.own_rows) > 1 and "reload" not in self._without

    def summary(self, context: Context) -> str:
        own = (each for each in context.report.contributions if kind_of(each.kind).runs_by_itself and not each.is_dead)
        ran = sum(each.state != "not exercised" for each in own)
        turns = len({request.prompt for request in context.rig.model.requests if request.prompt})
        counted = f"{turns} turn{'s' * (turns != 1)}"
        return f"{counted}; {ran} of its hooks and prompt parts ran" if turns else "each of its rows switched off"


class OpenWorkspace(TrialStep):
    """Add the workspace to the host's list, as the page does before a user's first session."""

    verb = "open_workspace"
    open_workspace: None = None

    async def take(self, context: Context) -> None:
        # A host that needs a repair for it has no such list.
        with contextlib.suppress(RpcError):
            await context.rig.rpc("workspace/create", {"request": {"path": str(context.rig.home.workspace)}})

    def authored(self, *, is_last: bool) -> list[Written] | None:
        return None if is_last else []


def _acts_unasked(subject: Subject) -> bool:
    kinds = subject.listed_kinds
    return not kinds or not all(kind_of(kind).only_when_called for kind in kinds)
