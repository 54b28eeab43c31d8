"""Run a plan as one test: take its stages, find out whose fault each failure is, and record the results."""

import contextlib
from collections.abc import AsyncIterator

from harness.checks.result import Result, passed
from harness.run import defects, repeat
from harness.run.blame import Facts, blame
from harness.run.case import Case
from harness.run.control import Control
from harness.run.hosts import Hosts
from harness.run.plan import Plan, Stage
from harness.run.play import Finding, Play, steps_up_to
from harness.run.pool import Starter
from harness.run.round import LEFT_OUT
from harness.system import progress


async def run(plan: Plan, start: Starter, case: Case) -> None:
    hosts = Hosts(plan, start, case)
    async with contextlib.AsyncExitStack() as cleanup:
        play, scenarios = None, dict[int, str]()
        try:
            async with hosts.subject() as play:
                await _play(plan, play, start, case)
            control, cutter = Control(hosts, play.context, cleanup), repeat.Cutter(hosts, play, tries=not start.round)
            for number, finding in enumerate(play.findings):
                if start.round and not finding.result.ok and play.is_after_restart(finding):
                    start.round.note_late_failure()
                if finding.result.verdict == "fail":
                    scenarios[number] = await _examine(plan, play, case, finding, control, cutter)
        finally:
            # An interrupted run keeps what it has found.
            for number, each in enumerate(play.findings if play else []):
                case.record(
                    each.result,
                    known=each.known,
                    title=each.stage.title,
                    place=each.place,
                    scenario=scenarios.get(number, ""),
                )
    if not case.report.checks:
        case.record(passed("every step could be taken").named("scenario.test"))


async def _play(plan: Plan, play: Play, start: Starter, case: Case) -> None:
    count = 0
    async for stage in _stages(plan, play):
        count += 1
        restart = _first_restart(stage) if start.round and not start.round.whole else None
        if plan.shows_progress and play.reaches(stage) and restart != 0:
            progress.show(f"[{count:2}] {stage.title}")
        before = len(play.findings)
        await (play.take(stage) if restart is None else play.take_only(stage, restart))
        for finding in play.findings[before:]:
            if not (finding.result.ok or finding.known):
                await start.pause_at(finding.result, play.context.rig)
        case.plugin = case.plugin or play.context.plugin_name or play.context.package_name
        for step, taken in zip(stage.steps, play.taken.get(stage, []), strict=False):
            if step.cell:
                case.cell(stage.title, *step.cell, _outcome(taken.problems))
    if play.left_out:
        case.note(f"{LEFT_OUT}: {'; '.join(stage.title for stage in play.left_out)}")


async def _stages(plan: Plan, play: Play) -> AsyncIterator[Stage]:
    if callable(plan.stages):
        async for stage in plan.stages(play):
            yield stage
    else:
        for stage in plan.stages:
            yield stage


def _first_restart(stage: Stage) -> int | None:
    return next((index for index, step in enumerate(stage.steps) if step.restarts), None)


def _outcome(problems: list[Result]) -> str:
    return problems[0].message.splitlines()[0].partition(": ")[0][:60] if problems else "ok"


async def _examine(
    plan: Plan, play: Play, case: Case, finding: Finding, control: Control, cutter: repeat.Cutter
) -> str:
    """Put the blame on a failure, and give the name of the scenario that repeats it."""
    if finding.known and defects.shows(finding.result, finding.known):
        finding.result = blame(finding.result, Facts(bare=play.context.rig.bare))
        return ""
    if (first := finding.follows) and first.result.blame == "plugin" and not first.known:
        earlier = play.leading_to(finding, only_needed=False)
        finding.result = blame(finding.result, Facts(names_plugin=True)).following(first.result)
    else:
        earlier = await cutter.stages_for(finding)
        finding.result = await control.blamed(finding, earlier)
    if plan.host_keys is None or finding.result.ok:
        return ""
    steps = [step.written() for step in steps_up_to(finding, earlier)]
    return repeat.save(case.rigs[0].store.folder, finding.result, finding.stage.title, plan.host_keys, steps)
