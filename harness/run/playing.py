"""Take a plan's stages for their record alone: nobody is blamed, and no result or evidence reaches the report."""

import contextlib
from collections.abc import AsyncIterator

from harness.run.case import Case
from harness.run.hosts import Hosts
from harness.run.plan import Plan
from harness.run.plan_run import PlanRun
from harness.run.pool import Starter


@contextlib.asynccontextmanager
async def played(plan: Plan, start: Starter) -> AsyncIterator[PlanRun]:
    """The host is new, and its files are there until the block ends."""
    assert callable(plan.stages)
    start = start.apart(case := Case(""))
    try:
        async with Hosts(plan, start, case).subject() as run:
            async for stage in plan.stages(run):
                await run.take(stage)
            yield run
    finally:
        await start.close()
        for rig in case.rigs:
            rig.discard()
