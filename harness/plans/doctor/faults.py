"""Take stages on a copy, and gather what the evidence says of each failure."""

import contextlib
import re
from collections.abc import AsyncIterator, Collection, Sequence
from dataclasses import dataclass, field

from harness.checks import contributions, guarded, judge
from harness.checks.result import Result, cause_of, one_for_each_cause
from harness.drivers.host import observer
from harness.evidence.contribution import Thrown
from harness.evidence.guard import Outside
from harness.evidence.page import PageEvent
from harness.run.plan import Stage
from harness.run.plan_run import Finding, PlanRun, steps_up_to
from harness.run.repeat import authored
from harness.run.sameness import clashes_in, marks_of
from harness.steps import swallowed
from harness.steps.context import Context, Written
from harness.steps.life_cycle import Start
from harness.system.errors import Halt

NAME = re.compile(r"(?:@[\w.~-]+/)?[\w~-][\w.~-]*(?<!\.)")


@dataclass(frozen=True)
class Fault:
    """A failure at one step of a stage, and what is known of it.

    error:   the error of a plugin's code that is behind it
    named:   the packages and rows that the evidence names, such as both owners of a name that was wanted twice
    stops:   what the guard held back that has a part in it
    steps:   those of a scenario that shows it, if an author's verbs can say that
    """

    result: Result
    stage: Stage
    index: int
    error: Thrown | None = None
    named: frozenset[str] = frozenset()
    stops: Sequence[Outside] = ()
    steps: list[Written] | None = None

    @property
    def marks(self) -> list[str]:
        return marks_of(self.result)

    @property
    def is_at_start(self) -> bool:
        return isinstance(self.stage.steps[self.index], Start)


@dataclass
class Course:
    """How far one host has come. `results` are those that are no faults: passes, and what could not be looked at."""

    run: PlanRun
    faults: list[Fault] = field(default_factory=list)
    results: list[tuple[Stage, Result]] = field(default_factory=list)

    def reached(self, fault: Fault) -> bool:
        return len(self.run.taken.get(fault.stage, [])) > fault.index

    def showing(self, mark: str) -> Fault | None:
        return next((fault for fault in self.faults if mark in fault.marks), None)

    def beyond(self, marks: Collection[str]) -> Fault | None:
        """The first fault that these marks do not account for."""
        return next((fault for fault in self.faults if any(mark not in marks for mark in fault.marks)), None)

    async def take(self, stages: Sequence[Stage]) -> AsyncIterator[Stage]:
        """Gives the stage after each step, so that the caller can look at the host, or go no further."""
        run = self.run
        for stage in stages:
            for index in range(len(stage.steps)):
                known, mark = len(run.findings), run.context.rig.guard.mark()
                await run.take(stage, up_to=index)
                if len(run.taken.get(stage, [])) <= index:
                    break
                await self._sort(stage, index, [finding.result for finding in run.findings[known:]], mark)
                yield stage

    async def _sort(self, stage: Stage, index: int, results: list[Result], guard_mark: int) -> None:
        context = self.run.context
        unheard = swallowed.faults_in(context.rig, swallowed.new_errors(context))
        for result in [*results, *one_for_each_cause(map(contributions.swallowed, unheard))]:
            error, finding = _error_behind(context, result), Finding(result, stage, index)
            if result.symptom == "noise" and result.id == "page.boots" and not (error or clashes_in(result)):
                context.note(f"the page works, but logs an error: {''.join(result.message.splitlines()[1:2])}")
            elif result.verdict == "fail" or (not result.ok and isinstance(stage.steps[index], Start)):
                fault = await self._examined(finding, error, guard_mark)
                self.faults += [fault] * (not self.showing(fault.marks[0]))
            else:
                self.results.append((stage, result))

    async def _examined(self, finding: Finding, error: Thrown | None, guard_mark: int) -> Fault:
        context, result = self.run.context, finding.result
        guard = context.rig.guard
        stops = guarded.causes_of(result, guard.since(guard.start_mark), observer.thrown(context.rig))
        # Outside a start, a plugin that is stopped in the very step that fails may have chosen to refuse its work.
        if not (stops or result.id in guarded.STARTS or (error and judge.is_slip(error))):
            stops = [each for each in guard.since(guard_mark) if each.may_be_our_doing and not each.resource]
        repetition = context.repetitions.get(cause_of(result))
        earlier = self.run.leading_to(finding, only_needed=True)[1:]
        steps = repetition.ways[-1] if repetition else authored(steps_up_to(finding, earlier))
        if result.id == "boot.rows" and result.signs:
            steps = [{"expect": {"rows": dict.fromkeys(result.signs, "active")}}]
        named = {*NAME.findall(result.message), *await _holders(context, result), *(each.plugin for each in stops)}
        if error:
            named.add(error.plugin)
            place = f"{error.place}  {error.code}"
            result = result.saying(*[f"{error.plugin}/{place}"] * (place not in result.message)).raised(error)
        return Fault(result, finding.stage, finding.index, error, frozenset(named), stops, steps)


def _error_behind(context: Context, result: Result) -> Thrown | None:
    if result.ok:
        return None
    errors = observer.thrown(context.rig)
    if result.id.startswith("page."):
        events = context.rig.store.read("page", PageEvent)
        is_usable = result.symptom == "noise"
        errors = [each.thrown for each in events if each.thrown and (judge.is_page_fault(each) or not is_usable)]
    loud = [each for each in errors if each.file and each.plugin and each.fate != "caught"]
    # Two plugins may throw in the same words.
    loud.sort(key=lambda each: (each.place != result.source, each.plugin not in result.message))
    return judge.error_behind(result.message, loud)


async def _holders(context: Context, result: Result) -> list[str]:
    """Of a name that is taken, the host says only who came second."""
    if not ((clashes := " ".join(clashes_in(result))) and context.rig.running):
        return []
    with contextlib.suppress(Halt):
        registered = await observer.inventory(context.rig) or []
        return [each.plugin or each.row for each in registered if f'"{each.name}"' in clashes]
    return []
