"""Find one fault after another: live a day, search for the set behind its first fault, and live it again without.

So each fault is looked into with nothing in its way, and the next day confirms the answer.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

from harness.drivers.homes.plugins import Plugin
from harness.drivers.homes.settings import Setting
from harness.plans.doctor.copies import Copies, Part, discard
from harness.plans.doctor.faults import Course, Fault
from harness.plans.doctor.survey import Survey
from harness.plans.doctor.verdicts import Verdict, verdict_on
from harness.report.phrases import say, say_title
from harness.run.case import Case
from harness.run.plan import Stage
from harness.run.search import Outcome, Search, Smallest
from harness.system import progress

MOST_FAULTS = 40


@dataclass
class Diagnosis:
    """`fault` is as the smallest set shows it, and `case` has that host's evidence.

    `awaited` are the services that its plugins wait for in vain.
    `with_it` are the plugins that do not start without those that the verdict switches off.
    It `is_confirmed` once a day without them has been free of the fault.
    """

    fault: Fault
    mark: str
    case: Case
    smallest: Smallest[Part]
    verdict: Verdict
    awaited: list[str]
    with_it: list[Plugin] = field(default_factory=list)
    is_confirmed: bool = False


class Examination:
    """`last_day` is that of the profile without all that was switched off. `surveys` has one for each day."""

    def __init__(self, copies: Copies, stages: Sequence[Stage], case: Case) -> None:
        self.copies = copies
        self.diagnoses: list[Diagnosis] = []
        self.surveys: list[Survey] = []
        self.last_day: Course | None = None
        self.is_complete = False
        self._stages = stages
        self._case = case
        self._parts: list[Part] = [*copies.profile.plugins, *copies.profile.settings]
        # The marks of faults that nothing can switch off, or that are meant.
        self._settled: set[str] = set()

    async def run(self) -> None:
        while not self.is_complete and len(self.diagnoses) < MOST_FAULTS:
            self.last_day = day = await self._live()
            for earlier in self.diagnoses:
                earlier.is_confirmed |= _outcome(day, earlier.fault, earlier.mark, self._settled) == "free"
            if (fault := day.beyond(self._settled)) is None:
                self.is_complete = True
            elif not self._leave_out_waiting():
                self.diagnoses.append(diagnosis := await self._diagnose(fault, day))
                self._act_on(diagnosis)

    async def _live(self) -> Course:
        plugins = [part for part in self._parts if isinstance(part, Plugin)]
        progress.show(say("day", count=len(plugins)))
        self.surveys.append(survey := Survey(plugins))
        discard(self._case)
        async with self.copies.running(self._parts, self._case) as run:
            day = Course(run)
            async for stage in day.take(self._stages):
                await survey.look(run.context)
                if day.beyond(self._settled):
                    progress.show(f"  ✗ {say_title(stage.title)}")
                    break
                if not run.got_through(stage):
                    progress.show(f"  ? {say_title(stage.title)}")
                elif len(run.taken[stage]) == len(stage.steps):
                    progress.show(f"  ✓ {say_title(stage.title)}")
        return day

    async def _diagnose(self, fault: Fault, day: Course) -> Diagnosis:
        mark = next(each for each in fault.marks if each not in self._settled)
        known = {*self._settled, *(each for seen in day.faults for each in seen.marks)}
        shown: dict[tuple[Part, ...], tuple[Fault, Case]] = {}
        kept = self._askers_of(fault)
        needed = [stage for stage in self._stages if stage is fault.stage or stage in _needs_of(fault.stage)]
        stages: Sequence[Stage] = needed

        async def attempt(parts: Sequence[Part]) -> Outcome:
            whole, case = list(dict.fromkeys([*kept, *parts])), Case("attempt")
            whole.sort(key=lambda part: self._parts.index(part) if part in self._parts else len(self._parts))
            ends = (lambda course: course.reached(fault)) if stages is needed else (lambda _: False)
            course = await self._attempt(whole, stages, case, day, lambda now: bool(now.showing(mark)) or ends(now))
            if again := course.showing(mark):
                shown[tuple(parts)] = again, case
            else:
                discard(case)
            outcome = _outcome(course, fault, mark, known)
            progress.show(f"    {say('attempt', parts=_listed(whole), outcome=say(outcome))}")
            return outcome

        smallest, free_parts = None, [part for part in self._parts if part not in kept]
        for stages in (needed, self._stages):
            search = Search(free_parts, attempt, self._needs())
            # What the day did before may have a part in it, and then halving would search in vain.
            is_as_before = stages is not needed or all(each in needed or _only_looks(each) for each in day.run.taken)
            suspects = [part for part in free_parts if _is_named(part, fault)]
            if is_as_before or (suspects and await search.shows(suspects)) or await search.shows(free_parts):
                smallest = await search.smallest(suspects)
            if smallest:
                break
        seen, case = shown.pop(smallest.parts) if smallest else (fault, self._taken_over())
        whole = smallest and replace(smallest, parts=(*kept, *smallest.parts) if smallest.parts else ())
        verdict = await verdict_on(seen, whole, self._parts, self.copies, attempt)
        for _, other in shown.values():
            discard(other)
        unmet = (need for need in self.surveys[-1].needs or () if need.provider is None)
        awaited = [need.service for need in unmet if need.row in seen.result.signs]
        return Diagnosis(seen, mark, case, whole or Smallest((), ()), verdict, awaited)

    async def _attempt(
        self, parts: Sequence[Part], stages: Sequence[Stage], case: Case, day: Course, is_over: Callable[[Course], bool]
    ) -> Course:
        async with self.copies.running(parts, case) as run:
            # It tells only whose each row is, and reading it again would cost half a boot.
            run.context.compositions |= day.run.context.compositions
            course = Course(run)
            async for _ in course.take(stages):
                if is_over(course):
                    break
        return course

    def _taken_over(self) -> Case:
        """A case with the evidence of the latest day."""
        case = Case("attempt")
        case.rigs, self._case.rigs = self._case.rigs, []
        return case

    def _askers_of(self, fault: Fault) -> list[Part]:
        """The plugins that own what a scenario finds lacking. Without them it would be lacking anyway."""
        sought = {*fault.result.missing, *fault.stage.steps[fault.index].sought}
        if fault.result.symptom != "lacking":
            return []
        owners = {each.plugin for each in self.surveys[-1].abilities.listed if each.name in sought}
        return [part for part in self._parts if isinstance(part, Plugin) and part.name in owners]

    def _needs(self) -> dict[Part, list[Part]]:
        """A plugin goes with its settings, the packages that it names, and the providers of its services."""
        needs: dict[Part, list[Part]] = {}
        for plugin in (part for part in self._parts if isinstance(part, Plugin)):
            names, rows = plugin.declared_needs | self._providers_of(plugin), plugin.rows
            needs[plugin] = [
                part for part in self._parts if (part.name in names if isinstance(part, Plugin) else part.row in rows)
            ]
        return needs

    def _providers_of(self, plugin: Plugin) -> set[str]:
        seen = (need for survey in self.surveys for need in survey.needs or () if need.plugin == plugin.name)
        return {*plugin.page_needs, *(need.provider for need in seen if need.provider)} - {plugin.name}

    def _act_on(self, diagnosis: Diagnosis) -> None:
        if not (off := list(diagnosis.verdict.off)):
            self._settled |= {diagnosis.mark, *diagnosis.fault.marks}
        for part in off:
            self._parts.remove(part)
            for other in (each for each in self._parts if isinstance(each, Plugin) and each not in off):
                if isinstance(part, Plugin) and part.name in self._providers_of(other):
                    off.append(other)
                    diagnosis.with_it.append(other)

    def _leave_out_waiting(self) -> bool:
        """A plugin that never ran has shown no service, so those who wait for one are known only once it is off."""
        unmet = [need for need in self.surveys[-1].needs or () if need.provider is None]
        count = len(self._parts)
        # A plugin whose files are missing may have provided anything, so it is the last to be thought of.
        for diagnosis in sorted(self.diagnoses, key=lambda each: each.verdict.kind == "half installed"):
            gone = [part for part in (*diagnosis.verdict.off, *diagnosis.with_it) if isinstance(part, Plugin)]
            names = {need.plugin for need in unmet if any(each.may_provide(need.service) for each in gone)}
            for plugin in [part for part in self._parts if isinstance(part, Plugin) and part.name in names]:
                self._parts.remove(plugin)
                diagnosis.with_it.append(plugin)
        return len(self._parts) < count


def _outcome(course: Course, fault: Fault, mark: str, known: Collection[str]) -> Outcome:
    """A failure that is not `known` from the whole profile may have come in the fault's way, or in its place."""
    if course.showing(mark):
        return "shown"
    other = course.beyond(known)
    is_past = other is None or (other.stage, other.index) != (fault.stage, fault.index)
    return "free" if course.reached(fault) and is_past else "unknown"


def _needs_of(stage: Stage) -> list[Stage]:
    return [each for needed in stage.needs for each in (needed, *_needs_of(needed))]


def _only_looks(stage: Stage) -> bool:
    return all(step.only_looks for step in stage.steps)


def _is_named(part: Part, fault: Fault) -> bool:
    return part.row in fault.named if isinstance(part, Setting) else part.name in fault.named


def _listed(parts: Sequence[Part]) -> str:
    names = [part.name if isinstance(part, Plugin) else part.place for part in parts]
    count = sum(isinstance(part, Plugin) for part in parts)
    return say("plugins", count=count) if len(names) > 3 else ", ".join(names) or say("no plugin")
