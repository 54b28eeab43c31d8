"""One host on its way through the stages of a plan: the host under test, a control, or one that tries a scenario."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec

from harness.checks.result import Link, Result, cause_of, passed
from harness.evidence.records import Defect
from harness.run import defects, watch
from harness.run.loaded import unless_held_back
from harness.run.plan import Plan, Stage
from harness.run.watch import Taken
from harness.steps.context import Context
from harness.steps.plugin import Add
from harness.steps.step import Step
from harness.system import progress


@dataclass
class Finding:
    """A result, and the step that gave it. `known` is the defect that the step is to show.

    It `follows` an earlier one whose error it quotes.
    """

    result: Result
    stage: Stage
    index: int
    known: Defect | None = None
    follows: "Finding | None" = None

    @property
    def place(self) -> str:
        return self.stage.places[self.index] if self.stage.places else ""


class PlanRun:
    def __init__(self, plan: Plan, context: Context) -> None:
        self.context = context
        self.findings: list[Finding] = []
        # Each stage that was reached, in order -> what each of its steps gave, up to the one that ended it.
        self.taken: dict[Stage, list[Taken]] = {}
        # The stages that a round of `--watch` did not take to their end.
        self.left_out: list[Stage] = []
        self._plan = plan
        self._causes: dict[Stage, Finding] = {}
        self._fatal: Finding | None = None
        self._booted = not plan.boots
        self._is_down = False
        self._explain = plan.explain(context) if plan.explain else tuple
        context.unwatched_rows |= plan.unwatched_rows

    def got_through(self, stage: Stage) -> bool:
        return stage in self.taken and stage not in (*self._causes, *self.left_out) and not self._fatal

    def reaches(self, stage: Stage) -> bool:
        return not self._fatal and not any(needed in (*self._causes, *self.left_out) for needed in stage.needs)

    def cause_of(self, stage: Stage) -> Finding:
        """The finding that ended this stage, or kept it from being reached."""
        return self._causes[stage]

    async def take(self, stage: Stage, *, up_to: int | None = None) -> None:
        """Take its steps, or those up to this index. A later call goes on from there."""
        if stage in self._causes:
            return
        if any(needed in self.left_out for needed in stage.needs):
            self.left_out.append(stage)
            return
        if cause := next((self._causes[needed] for needed in stage.needs if needed in self._causes), self._fatal):
            self._causes[stage] = cause
            links = (*cause.result.links, Link(stage.title, "not reached"))
            cause.result = msgspec.structs.replace(cause.result, links=links)
            return
        done = len(self.taken.setdefault(stage, []))
        for index, step in list(enumerate(stage.steps))[done : None if up_to is None else up_to + 1]:
            self.context.rig.store.event(f"{stage.places[index] if stage.places else stage.title}: {step.verb}")
            # A control is there for its last step. What only looks on the way would wait for what it lacks.
            is_skipped = self.context.is_control and step.only_looks and index != up_to
            taken = Taken([], blocks=False) if is_skipped else await self._take(step, "".join(stage.places[index:][:1]))
            self.taken[stage].append(taken)
            if cause := self._keep(taken, stage, index):
                self._causes[stage] = cause
                return

    async def take_only(self, stage: Stage, count: int) -> None:
        """Leave out all but its first steps, and the stages that need it."""
        await self.take(stage, up_to=count - 1)
        if stage not in (*self._causes, *self.left_out):
            self.left_out.append(stage)

    def is_after_restart(self, finding: Finding) -> bool:
        steps = steps_up_to(finding, self.leading_to(finding, only_needed=True))
        return any(step.restarts for step in steps)

    async def _take(self, step: Step, place: str) -> Taken:
        bug, context = self._plan.bug, self.context
        expects_bug = bug is not None and bug.is_in(context.rig.build.version)
        if not self._booted:
            self._booted = True
            # A host that does not start fails the first step, which may declare that.
            with self._reminding(place, "start the host"):
                booted = await watch.boot(context, expects_bug=expects_bug)
            if booted.problems:
                self._is_down = True
                return booted
        self._is_down = False
        with self._reminding(place, step.gist if place else ""):
            return await watch.take(step, context, expects_bug=expects_bug)

    def _reminding(self, place: str, work: str) -> contextlib.AbstractContextManager[None]:
        """Only a scenario's steps have a place. The trials of a check have lines of their own."""
        text = f"  {place}{', without the plugin' * self.context.is_control}: {work}"
        return progress.reminding(text) if place else contextlib.nullcontext()

    def _keep(self, taken: Taken, stage: Stage, index: int) -> Finding | None:
        """Give the finding that ends the stage, if there is one."""
        step, context, bug = stage.steps[index], self.context, self._plan.bug
        if taken.problems:
            taken.results[:] = [unless_held_back(context.rig, each) for each in taken.results]
        overruled = [f"The check went on with {each}." for each in context.rig.overruled if not isinstance(step, Add)]
        known = replace(bug, says=step.fails) if bug and step.fails else None
        problems = [
            self._add(Finding(each if each.ok else each.saying(*self._explain(), *overruled), stage, index))
            for each in taken.results
        ]
        problems = [finding for finding in problems if not finding.result.ok]
        context.troubled |= bool(problems)
        if known and problems:
            problems[0].known = known
        elif known and known.is_in(context.rig.build.version):
            self.findings.append(Finding(passed("").named("scenario.bug"), stage, index, known))
        if not (problems and taken.blocks) or self._goes_past(step, problems[0]):
            return None
        if self._is_down or (context.rig.started and not context.rig.running and context.rig.host is not context.ended):
            self._fatal = problems[0]
        return problems[0]

    def _goes_past(self, step: Step, problem: Finding) -> bool:
        """A control lacks all that the plugin adds, and is still of use for the steps after that."""
        if problem.known and defects.shows(problem.result, problem.known):
            return True
        # In the page, each later step would wait for a control that this one was to bring up.
        is_taken = step.only_looks or (problem.result.symptom == "lacking" and step.needs != "page")
        return self.context.is_control and self.context.rig.running and is_taken

    def _add(self, finding: Finding) -> Finding:
        """A failure that several stages meet is one finding."""
        if not finding.result.ok:
            self.context.reported.add(cause := cause_of(finding.result))
            for earlier in self.findings:
                # A scenario may declare the same bug at two of its steps.
                if cause_of(earlier.result) == cause and not (earlier.stage is finding.stage and earlier.known):
                    return earlier
            finding.follows = next((each for each in self.findings if _quotes(finding.result, each.result)), None)
        self.findings.append(finding)
        return finding

    def leading_to(self, finding: Finding, *, only_needed: bool) -> list[Stage]:
        """The earlier stages that a finding may depend on: those that its stage needs, or all that were got through."""
        needed = set(_needs_of(finding.stage))
        earlier = list(self.taken)[: list(self.taken).index(finding.stage)]
        return [
            stage
            for stage in earlier
            if stage in needed
            or not (
                only_needed or stage in (*self._causes, *self.left_out) or all(step.only_looks for step in stage.steps)
            )
        ]


def _quotes(result: Result, earlier: Result) -> bool:
    """Errors at two lines are two faults, even in the same words."""
    return bool(earlier.error) and earlier.error in result.message and result.source in ("", earlier.source)


def _needs_of(stage: Stage) -> Iterator[Stage]:
    for needed in stage.needs:
        yield needed
        yield from _needs_of(needed)


def steps_up_to(finding: Finding, earlier: Sequence[Stage]) -> list[Step]:
    """Without the steps that only look, which would stop a scenario at another failure."""
    before = [*(step for stage in earlier for step in stage.steps), *finding.stage.steps[: finding.index]]
    return [*(step for step in before if not step.only_looks), finding.stage.steps[finding.index]]
