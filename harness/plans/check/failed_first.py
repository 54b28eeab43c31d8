"""In a round of `--watch`, try the scenarios of the last failures before the whole check.

They only give early word. A save may have made one of them out of date, so the verdict is the check's alone.
"""

from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path

from harness.checks.result import result_of
from harness.plans.check.life_cycle import BOOT, TURNS
from harness.plans.config.settings import Settings
from harness.plans.scenario.loading import load
from harness.report.terminal import describe
from harness.run.case import Case
from harness.run.hosts import Hosts
from harness.run.plan import Course, Plan, Stage
from harness.run.pool import Starter
from harness.system import progress
from harness.system.errors import Halt

MOST_SCENARIOS = 2
OPENING = {BOOT, TURNS}
MENDED = "no longer fails"


async def failed_first(plan: Plan, settings: Settings, start: Starter) -> Plan:
    """Gives the check that is left to run. What it comes to first anyway gets no host of its own."""
    paths = map(Path, start.round.scenarios[:MOST_SCENARIOS] if start.round else ())
    files = [load(path, settings) for path in paths if path.is_file()]
    early = {file.title for file in files} & OPENING
    for file in files:
        if file.title not in early:
            progress.show(await _outcome(file.plan, start) or f"{MENDED}: {file.title}")

    async def stages(course: Course) -> AsyncIterator[Stage]:
        assert callable(plan.stages)
        async for stage in plan.stages(course):
            yield stage
            if stage.title in early and course.got_through(stage):
                progress.show(f"{MENDED}: {stage.title}")

    return replace(plan, stages=stages)


async def _outcome(plan: Plan, start: Starter) -> str:
    try:
        async with Hosts(plan, start, Case("")).apart() as play:
            assert not callable(plan.stages)
            await play.take(plan.stages[0])
        problems = [finding.result for finding in play.findings if not finding.result.ok]
    except Halt as halt:
        problems = [result_of(halt)]
    return f"still fails: {describe(problems[0])}" if problems else ""
