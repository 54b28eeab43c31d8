import re
from dataclasses import replace

import pytest

from harness.plans.bridge import routing
from harness.plans.bridge.subject import subject_of
from harness.plans.config.settings import Settings
from harness.run.plan_run import PlanRun
from harness.steps.context import Context
from harness.system.paths import PLUGINS


class Trial:
    """Takes a plan of the suites with one faulty engine, and keeps its results out of our own report."""

    def __init__(self, dsh, engine, **keys):
        reference, preset = subject_of(Settings()), f"acp-{engine}"
        keys = {"preset": preset, "timeout_preset": preset, "second_preset": "acp-sound", **keys}
        self.subject = replace(
            reference, profile=dsh.profile, keys=reference.keys.model_copy(update=keys), no_mcp_preset=preset
        )
        self.play = PlanRun(routing.plan_for(self.subject, []), Context(dsh, None, self.subject.plugin))
        dsh.planned = True

    async def take(self, stages):
        for stage in stages:
            await self.play.take(stage)

    async def problems(self):
        await self.play.context.close()
        return [finding.result for finding in self.play.findings if not finding.result.ok]

    async def finish(self):
        problems = await self.problems()
        assert problems, f"every step passed with {self.subject.preset}"
        return problems[0]

    async def first_problem(self, stages_of):
        await self.take(stages_of(self.subject))
        return await self.finish()


@pytest.fixture
def trial():
    return Trial


@pytest.fixture
def faults_in():
    def names(*files):
        source = "".join((PLUGINS / "bridge-faults" / file).read_text("utf-8") for file in files)
        return set(re.findall(r"^  (?:async )?'([\w-]+)'\(", source, re.MULTILINE))

    return names
