"""Run the trials of a check side by side, each on a copy of the installed home, and join their results."""

import asyncio
import functools
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import msgspec

from harness.checks.result import result_of
from harness.drivers import coverage
from harness.drivers.canary import sight
from harness.drivers.host import observer
from harness.drivers.rig import Rig
from harness.evidence.instruments import INDISPENSABLE
from harness.report.model import TrialRun
from harness.run.case import Case
from harness.run.dsh import Dsh, hosts_of
from harness.run.lanes import lane_count
from harness.run.plan import Plan
from harness.run.plan_run import PlanRun
from harness.run.pool import Starter
from harness.run.runner import run
from harness.run.trial import Subject, Trial
from harness.run.trial_lines import TrialLine
from harness.system.errors import Halt

OPENING = "life"


@dataclass
class _Part:
    """One trial's share of the test."""

    name: str
    case: Case
    line: TrialLine
    start: Starter
    began: float = field(default_factory=time.monotonic)
    rig: Rig | None = None
    outcome: TrialRun | None = None


class TrialRunner:
    """`open` installs and starts the plugin, and `run` takes the trials. Only `close` gives `case` their results.

    With `on_new_hosts`, only `life` goes on with the host of the opening, whose session would show in another's record.
    """

    def __init__(self, start: Starter, case: Case, *, on_new_hosts: bool = False) -> None:
        self._on_new_hosts = on_new_hosts
        self._start = start
        self._case = case
        self._parts: dict[str, _Part] = {}
        self._announced: set[str] = set()
        self._examined: set[str] = set()
        self._running_host: Dsh | None = None

    async def open(self, plan: Plan) -> PlanRun:
        part = self._part(OPENING)
        taken = await run(plan, part.start, part.case)
        self._running_host = hosts_of(part.case)[0]
        return taken

    async def run(self, trials: Sequence[Trial], subject: Subject, plan: Plan) -> None:
        """`plan` is that of a guarded host with the plugin. The first trial takes over the host of the opening."""
        for trial in trials:
            if reason := trial.why_idle(subject):
                self._finish(self._part(trial.name), reason, is_idle=True)
        lanes = asyncio.Semaphore(1 if self._start.pauses else lane_count())

        async def on_a_lane(trial: Trial) -> None:
            async with lanes:
                await self._take(trial, subject, plan)

        tasks = [asyncio.ensure_future(on_a_lane(trial)) for trial in trials if not trial.why_idle(subject)]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    @property
    def counted(self) -> dict[str, Rig]:
        """The host of each trial that has counted which code runs."""
        return {name: part.rig for name, part in self._parts.items() if part.rig and coverage.is_on(part.rig)}

    def has_failed(self, names: Sequence[str]) -> bool:
        return any(part.case.problems for name, part in self._parts.items() if name in names)

    async def close(self, order: Sequence[str]) -> None:
        """A trial that was interrupted gives what it has found."""
        parts = [self._parts[name] for name in order if name in self._parts]
        try:
            for part in parts:
                if not part.outcome and part.case.problems:
                    self._finish(part, "ended early")
                self._join(part)
        finally:
            await asyncio.gather(*(part.start.close() for part in parts))

    def _part(self, name: str) -> _Part:
        if name not in self._parts:
            line = TrialLine(name, self._announced, self._examined)
            case = Case(self._case.test, self._case.folder, line, self._parts[OPENING].case if self._parts else None)
            case.uses(self._start.build)
            self._parts[name] = _Part(name, case, line, self._start.apart(case))
        return self._parts[name]

    async def _take(self, trial: Trial, subject: Subject, plan: Plan) -> None:
        part, rig = self._part(trial.name), None
        if not await self._has_instruments(trial, part):
            self._finish(part, "dsh-e2e cannot run it on this host")
            return
        if trial.host == "guarded" and (trial.name == OPENING or not self._on_new_hosts):
            rig, self._running_host = self._running_host, None
        plan = replace(plan, stages=functools.partial(trial.stages, subject), trial=trial.written)
        if trial.host == "unguarded":
            plan = replace(plan, profile=replace(plan.profile, guard=None))
        elif trial.host == "empty":
            plan = replace(
                plan, profile=plan.profile.without(plan.plugin), installed=None, boots=False, counts_code=False
            )
        try:
            context = (await run(plan, part.start, part.case, rig)).context
            part.rig, summary = context.rig, trial.summary(context)
            part.line.begins("stop its hosts")
            await coverage.keep(context.rig)
            if failures := observer.own_failures(context.rig):
                part.case.record(result_of(sight.own_script_failed(context.rig.build, failures)))
        except Halt as halt:
            part.case.record(result_of(halt))
            summary = "its host could not be prepared"
        await asyncio.gather(
            *(each.close() for each in {*part.case.rigs, rig} if each and each is not self._running_host)
        )
        self._finish(part, summary)

    async def _has_instruments(self, trial: Trial, part: _Part) -> bool:
        """Whether it can run. Any instrument that it lacks makes it inconclusive, whatever else it finds."""
        rig = self._parts[OPENING].case.rigs[0]
        try:
            blind = await sight.blind_among(rig, trial.needs)
        except Halt as halt:
            part.case.record(result_of(halt))
            return False
        for instrument, missed in blind.items():
            part.case.record(result_of(sight.cannot_see(rig.build, {instrument: missed})))
        return blind.keys().isdisjoint(INDISPENSABLE)

    def _finish(self, part: _Part, summary: str, *, is_idle: bool = False) -> None:
        verdicts = {entry.verdict for entry in part.case.problems}
        part.outcome = TrialRun(
            name=part.name,
            state="fail" if "fail" in verdicts else "inconclusive" if verdicts else "idle" if is_idle else "pass",
            summary=summary,
            seconds=round(time.monotonic() - part.began, 1) * (not is_idle),
        )
        part.line.ends(part.outcome)

    def _join(self, part: _Part) -> None:
        case, report = self._case, part.case.report
        # The trial that examined a cause may have found its own sighting to be only a suspect.
        told_elsewhere = {
            entry.cause
            for other in self._parts.values()
            for entry in other.case.problems
            if entry.cause in part.line.left_to_others - other.line.left_to_others
        }
        known = {entry.cause for entry in case.report.checks if entry.cause} | told_elsewhere
        own = (entry for entry in report.checks if entry.ok or entry.cause not in known)
        report.checks = [msgspec.structs.replace(entry, trial=part.name) for entry in own]
        case.plugin = case.plugin or part.case.plugin
        case.uses(self._start.build)
        if part.outcome:
            report.trials = [msgspec.structs.replace(part.outcome, plugin=case.plugin or "", host=case.host)]
        case.report.absorb(report)
        case.suspected_by |= {
            (each.kind, each.name): part.name for each in report.contributions if each.state == "suspect"
        }
        for rig in part.case.rigs:
            case.rigs.append(rig)
            case.labels[rig] = part.name
