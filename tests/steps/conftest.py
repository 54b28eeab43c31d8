import contextlib

import pytest

from harness.run.case import Case
from harness.run.hosts import Hosts
from harness.run.plan import Plan, Stage
from harness.steps.step import Step
from harness.steps.vocabulary import parse


@pytest.fixture
async def steps_on(dsh_start):
    """`take = await steps_on(profile)`. Each `await take(*steps)` gives the problems of steps written as in YAML."""
    async with contextlib.AsyncExitStack() as stack:

        async def start(profile):
            plan, case = Plan(profile=profile, stages=[], plugin=str(profile.plugins[-1])), Case("steps")
            play = await stack.enter_async_context(Hosts(plan, dsh_start, case).subject())

            async def take(*steps):
                await play.take(
                    stage := Stage("steps", [step if isinstance(step, Step) else parse(step) for step in steps])
                )
                return [problem for taken in play.taken[stage] for problem in taken.problems]

            take.context = play.context
            return take

        yield start
