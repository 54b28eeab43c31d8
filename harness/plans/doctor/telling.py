"""Turn what an examination has found into the report's entries, and into advice."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import get_args

import msgspec

from harness.checks.result import Result, inconclusive
from harness.drivers.homes.plugins import Plugin
from harness.drivers.homes.settings import Setting
from harness.plans.doctor.copies import Copies, Part, discard
from harness.plans.doctor.examination import MOST_FAULTS, Diagnosis, Examination
from harness.plans.doctor.for_author import LETTER, SCENARIO, Letter, impersonal, scenario_for
from harness.report.advice import Advice, Excused
from harness.report.evidence import folder_name
from harness.report.model import Report
from harness.report.phrases import say
from harness.run.case import Case
from harness.system.redaction import redact

# What the report says of a failure that is not counted as one.
EXCUSES = {
    "guard": ("the guard held back what {names} needs: {detail}", "try it in your own DSH"),
    "dummy": ("{names} may fail only because it has a dummy in place of {detail}", "try it in your own DSH"),
    "port": ("{names} wants a port that is in use", "close your own DSH, and run it again"),
    "other host": ("{names} is no part of this build of the host", "give --dsh the program that has it"),
    "machine": ("it happens without plugins too", "run it again when the machine is less busy"),
    "once": ("it did not happen again, so its cause is not known", "run it again"),
}


@dataclass
class Findings:
    """`folder` is that of the run. `is_at_home` says whether the profile is the reader's own, and not from a pack."""

    report: Report
    folder: Path
    is_at_home: bool
    advice: list[Advice] = field(default_factory=list)

    def add(self, advice: Advice, case: Case, title: str = "", letter: Letter | None = None) -> None:
        """Record its result in the case, and take the case into the report with its evidence."""
        result = msgspec.structs.replace(advice.result, message=impersonal(advice.result.message))
        case.test = self._next_name(result)
        evidence, scenario = case.keep_evidence(self.folder), ""
        folder = letter.write(self.folder / folder_name(case.test), result) if letter else None
        if folder:
            scenario = (folder / SCENARIO).relative_to(self.folder).as_posix()
            evidence += (scenario, (folder / LETTER).relative_to(self.folder).as_posix())
        self.advice.append(replace(advice, error=redact(impersonal(advice.error)), folder=folder))
        entry = case.record(result, title=title)
        case.report.checks[-1] = msgspec.structs.replace(entry, evidence=evidence, scenario=scenario)
        self.report.absorb(case.report)
        discard(case)

    def _next_name(self, result: Result) -> str:
        """A problem has the same number in the terminal, in the report and in its folder's name."""
        number = 1 + sum(each.result.verdict == result.verdict for each in self.advice)
        return f"{'problem' if result.verdict == 'fail' else 'not checked'} {number}"

    def add_all(self, examination: Examination, case: Case, *, is_preview: bool, told: set[str]) -> None:
        """`case` is that of the days. The faults whose marks are `told` have been reported for the other host."""
        host = examination.copies.start.build.name * is_preview
        for diagnosis in (each for each in examination.diagnoses if each.mark not in told):
            diagnosis.case.uses(examination.copies.start.build)
            self._add_diagnosis(diagnosis, examination.copies, host)
        results = examination.last_day.results if examination.last_day else []
        if len(examination.diagnoses) >= MOST_FAULTS:
            cause = f"the search ended after {MOST_FAULTS} faults, and there may be more"
            unfinished = inconclusive(cause, "mend these, and run it again", "environment").named("scenario.finished")
            self.add(Advice(kind="unseen", result=unfinished, error=cause), Case("doctor"))
        for stage, result in results:
            case.record(result, title=stage.title)
            self.advice += (
                [] if result.ok else [Advice(kind="unseen", result=result, error=impersonal(result.message), host=host)]
            )
        case.report.notes = list(map(impersonal, case.report.notes))
        self.report.absorb(case.report)

    def _add_diagnosis(self, diagnosis: Diagnosis, copies: Copies, host: str) -> None:
        fault, verdict, smallest = diagnosis.fault, diagnosis.verdict, diagnosis.smallest
        parts = smallest.parts or verdict.off
        culprits = [part for part in parts if part in (*smallest.decisive, *verdict.off) or verdict.kind == "setting"]
        settings = [part for part in culprits if isinstance(part, Setting)]
        off = next(iter(verdict.off), None)
        plugin = off if isinstance(off, Plugin) and verdict.kind != "setting" else None
        file, _, line = settings[-1].place.rpartition(":") if settings and not plugin else ("", "", "0")
        place = copies.profile.place
        advice = Advice(
            kind=verdict.kind,
            result=_result(diagnosis, parts),
            error=fault.result.message,
            culprits=[_words(part) for part in culprits or parts],
            needed=[part.label for part in parts if isinstance(part, Plugin) and part not in culprits],
            detail=verdict.detail or ", ".join(fault.result.missing),
            plugin=plugin.name if plugin else "",
            file=(place.home / file if self.is_at_home else Path(file)) if file else self._manifest(copies),
            line=int(line),
            is_confirmed=diagnosis.is_confirmed if smallest.parts and (plugin or off in settings) else None,
            with_it=[each.label for each in diagnosis.with_it],
            may_need=[each.name for each in _idle_providers(diagnosis, copies)],
            host=host,
        )
        if verdict.kind == "meant":
            self.advice.append(replace(advice, result=Result(verdict="pass", message="")))
            self.report.notes.append(f"taken to be meant, by {_names(parts)}: {fault.result.message}")
            return discard(diagnosis.case)
        if verdict.kind in ("plugin", "refused", "host"):
            scenario = scenario_for(parts, plugin, copies.profile, copies.world, fault.steps)
            letter = Letter(
                copies.start.build.name, [part.label for part in parts if isinstance(part, Plugin)], scenario
            )
            return self.add(advice, diagnosis.case, fault.stage.title, letter)
        return self.add(advice, diagnosis.case, fault.stage.title)

    def _manifest(self, copies: Copies) -> Path | None:
        return copies.profile.place.folder / "package.json" if self.is_at_home else None


def _result(diagnosis: Diagnosis, parts: tuple[Part, ...]) -> Result:
    result, verdict = diagnosis.fault.result, diagnosis.verdict
    if verdict.kind in EXCUSES:
        cause, remedy = EXCUSES[verdict.kind]
        cause = cause.format(names=_names(parts) or "the host", detail=verdict.detail)
        return inconclusive(f"{cause}\n{result.message}", remedy, verdict.blame).named(result.id)
    if verdict.kind in get_args(Excused):
        return result.saying(f"It comes from {_names(parts)}.")
    lines = [f"The smallest set that shows it: {_names(parts) or 'the host alone'}."]
    if verdict.off and not diagnosis.smallest.parts:
        lines = [f"It did not happen again, but the code that threw is that of {_names(parts)}."]
    elif verdict.off:
        outcome = "is free of it" if diagnosis.is_confirmed else "could not be seen to be free of it"
        lines.append(f"Without {_names(verdict.off)}, the profile {outcome}.")
    culprits = tuple(part.name for part in parts if isinstance(part, Plugin))
    # Two sets may each show the same fault, and are two findings.
    told = msgspec.structs.replace(result.saying(*lines).blaming(verdict.blame), culprits=culprits, cause="")
    return told.about(f"{diagnosis.mark} {_names(parts)}")


def _idle_providers(diagnosis: Diagnosis, copies: Copies) -> list[Plugin]:
    idle = (each for each in copies.profile.installed if not each.is_on and each.code)
    return [each for each in idle if any(map(each.may_provide, diagnosis.awaited))]


def _names(parts: tuple[Part, ...]) -> str:
    return ", ".join(part.label for part in parts)


def _words(part: Part) -> str:
    return say("setting", place=part.label) if isinstance(part, Setting) else part.label
