"""In a round of `--watch`, try the scenarios of the last failures before the whole check.

They only give early word. A save may have made one of them out of date, so the verdict is the check's alone.
"""

from pathlib import Path

from harness.checks.result import result_of
from harness.plans.config.settings import Settings
from harness.plans.scenario.loading import load
from harness.report.terminal import describe
from harness.run.case import Case
from harness.run.hosts import Hosts
from harness.run.plan import Plan
from harness.run.pool import Starter
from harness.system import progress
from harness.system.errors import Halt

MOST_SCENARIOS = 2


async def try_failed_first(settings: Settings, start: Starter) -> None:
    for path in map(Path, start.round.scenarios[:MOST_SCENARIOS] if start.round else ()):
        if path.is_file():
            file = load(path, settings)
            progress.show(await _outcome(file.plan, start) or f"no longer fails: {file.title}")


async def _outcome(plan: Plan, start: Starter) -> str:
    try:
        async with Hosts(plan, start, Case("")).apart() as play:
            assert not callable(plan.stages)
            await play.take(plan.stages[0])
        problems = [finding.result for finding in play.findings if not finding.result.ok]
    except Halt as halt:
        problems = [result_of(halt)]
    return f"still fails: {describe(problems[0])}" if problems else ""
