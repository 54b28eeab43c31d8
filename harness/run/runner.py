"""Run a plan as one test: take its stages, find out whose fault each failure is, and record the results."""

import contextlib
from collections.abc import AsyncIterator

from harness.checks.api.lacks import explained
from harness.checks.result import Result, cause_of, passed
from harness.report.contributions import Contribution, State
from harness.run import defects, repeat
from harness.run.blame import Facts, blame
from harness.run.case import Case
from harness.run.companions import with_culprits
from harness.run.control import Control
from harness.run.dsh import Dsh
from harness.run.hosts import Hosts
from harness.run.plan import Plan, Stage
from harness.run.plan_run import Finding, PlanRun
from harness.run.pool import Starter
from harness.run.round import LEFT_OUT
from harness.steps.context import Written


async def run(plan: Plan, start: Starter, case: Case, rig: Dsh | None = None) -> PlanRun:
    """With a `rig`, the plan goes on where another has left that host."""
    hosts, scenarios = Hosts(plan, start, case), dict[int, str]()
    async with contextlib.AsyncExitStack() as cleanup:
        taken = None
        try:
            async with hosts.subject(rig) as taken:
                await _take_stages(plan, taken, start, case)
            examination = _Examination(hosts, taken, case, cleanup, tries=not start.round)
            for finding in list(taken.findings):
                if start.round and not finding.result.ok and taken.is_after_restart(finding):
                    start.round.note_late_failure()
                if finding.result.verdict == "fail":
                    scenarios[id(finding)] = await examination.of(finding)
        finally:
            # An interrupted run keeps what it has found.
            for each in taken.findings if taken else []:
                scenario = scenarios.get(id(each), "")
                # A check knows more of what the host lacks, and says so at its end.
                result = each.result if plan.trial else explained(each.result)
                case.record(result, known=each.known, title=each.stage.title, place=each.place, scenario=scenario)
    if not (case.report.checks or plan.trial):
        case.record(passed("every step could be taken").named("scenario.test"))
    return taken


async def _take_stages(plan: Plan, run: PlanRun, start: Starter, case: Case) -> None:
    async for stage in _stages(plan, run):
        restart = _first_restart(stage) if start.round and not start.round.whole else None
        if run.reaches(stage) and restart != 0:
            case.observer.begins(stage.title)
        before = len(run.findings)
        await (run.take(stage) if restart is None else run.take_only(stage, restart))
        for finding in run.findings[before:]:
            if not (finding.result.ok or finding.known):
                repetition = run.context.repetitions.get(cause_of(finding.result))
                if not (repetition and repetition.doubt):
                    case.observer.finds(finding.result)
                await start.pause_at(finding.result, run.context.rig)
        case.plugin = case.plugin or run.context.plugin_name or run.context.package_name
        for step, taken in zip(stage.steps, run.taken.get(stage, []), strict=False):
            if step.cell:
                case.cell(stage.title, *step.cell, _outcome(taken.problems))
    if run.left_out:
        case.note(f"{LEFT_OUT}: {'; '.join(stage.title for stage in run.left_out)}")


async def _stages(plan: Plan, run: PlanRun) -> AsyncIterator[Stage]:
    if callable(plan.stages):
        async for stage in plan.stages(run):
            yield stage
    else:
        for stage in plan.stages:
            yield stage


def _first_restart(stage: Stage) -> int | None:
    return next((index for index, step in enumerate(stage.steps) if step.restarts), None)


def _outcome(problems: list[Result]) -> str:
    return problems[0].message.splitlines()[0].partition(": ")[0][:60] if problems else "ok"


class _Examination:
    """Puts the blame on each failure of a run, and saves the scenario that repeats it."""

    def __init__(
        self, hosts: Hosts, run: PlanRun, case: Case, cleanup: contextlib.AsyncExitStack, *, tries: bool
    ) -> None:
        self._plan, self._run, self._case = hosts.plan, run, case
        self._hosts, self._tries = hosts, tries
        self._control = Control(hosts, run.context, cleanup)
        self._shortener = repeat.Shortener(hosts, run, tries=tries)

    async def of(self, finding: Finding) -> str:
        """Gives the scenario's name, if there is one."""
        plan, case, context = self._plan, self._case, self._run.context
        if finding.known and defects.shows(finding.result, finding.known):
            finding.result = blame(finding.result, Facts(bare=context.rig.bare))
            return ""
        if not case.observer.is_first_with(finding.result):
            return ""
        case.observer.begins(f"look into the failure of {finding.result.id}")
        shortened = await self._shortener.shorten(finding)
        if shortened.is_refuted:
            self._only_suspect(finding)
            return ""
        if (first := finding.follows) and first.result.blame == "plugin" and not first.known:
            finding.result = blame(finding.result, Facts(names_plugin=True)).following(first.result)
        else:
            blamed = await self._control.blamed(finding, shortened.earlier)
            if plan.trial and self._tries:
                blamed = await with_culprits(blamed, finding, shortened, self._hosts, self._run)
            finding.result = blamed
        steps = shortened.steps
        if steps and context.rig.overruled:
            opening: list[Written] = [{"add": None, "overrule": True}, "restart"]
            steps = steps if any(isinstance(step, dict) and "overrule" in step for step in steps) else opening + steps
        if plan.trial and not (steps and plan.boots):
            steps = [plan.trial]
        if plan.host_keys is None or finding.result.ok or not steps:
            return ""
        return repeat.save(
            case.scenario_folder, finding.result, finding.stage.title, plan.host_keys, steps, case.folder
        )

    def _only_suspect(self, finding: Finding) -> None:
        context, report = self._run.context, self._case.report
        repetition = context.repetitions[cause_of(finding.result)]
        self._run.findings.remove(finding)
        subject = repetition.contribution or ("part", "that runs in a turn")
        reason = f"{finding.result.message.removeprefix(' '.join(subject) + ': ')}\n{repetition.doubt}"
        others = (each for each in report.contributions if (each.kind, each.name) != subject)
        state: State = "suspect"
        if repetition.is_ours_alone:
            state, reason = (
                "partly",
                "it trips on a reply that we made up for its service. Give one under `exercise.http`",
            )
        report.contributions = [*others, Contribution(context.plugin_name or "", *subject, state, reason)]
