import shutil
from dataclasses import dataclass

import pytest

from harness import Profile
from harness.drivers import coverage
from harness.drivers.packages.profile import copy_in
from harness.plans.check.opening import Opening
from harness.plans.config.settings import Settings
from harness.run.baseline import Baselines
from harness.run.plan import Plan, Stage
from harness.run.plan_run import PlanRun
from harness.steps.calls.keys import ExerciseKeys
from harness.steps.context import Context
from harness.steps.session import New
from harness.system.paths import PLUGINS
from harness.trials.calls.trial import CallsTrial
from harness.trials.hooks.trial import HooksTrial


@dataclass
class Outcome:
    problems: list
    states: dict
    context: Context

    def about(self, words):
        """The one problem that has these words."""
        found = [problem for problem in self.problems if words in problem.message]
        assert len(found) == 1, self.problems
        return found[0]


@pytest.fixture
def exercised(dsh_start, tmp_path):
    """Take the trial, with no control, on a fixture in which each (file, old, new) is replaced."""

    async def run(name, *edits, config=None, restarts=False, timeouts=None, with_hooks=False):
        folder = shutil.copytree(PLUGINS / "sound" / name, tmp_path / name)
        for file, old, new in edits:
            text = (folder / file).read_text(encoding="utf-8")
            assert text.count(old) == 1, old
            (folder / file).write_text(text.replace(old, new), encoding="utf-8")
        dsh = await dsh_start(Profile().guarded(), shared=False, boot=False)
        await dsh.create_profile()
        dsh.installed[str(folder)], dsh.planned, dsh.model.lenient = copy_in(dsh.home, folder), True, True
        coverage.switch_on(dsh)
        context = Context(dsh, Baselines(dsh_start, dsh.case, Profile()), str(folder))
        taken = PlanRun(Plan(profile=Profile(), stages=[], plugin=str(folder)), context)
        await taken.take(Stage("start", [New()]))
        dsh.timeouts = timeouts or dsh.timeouts
        keys = ExerciseKeys.model_validate({"without": ["growth"]} | (config or {}))
        opening = Opening(Settings(plugin=str(folder)), keys)
        await taken.take(opening.survey(context))
        hooks = HooksTrial(ExerciseKeys.model_validate({"without": ["hooks", "growth", "reload"]}))
        for trial in [CallsTrial(keys)] + [hooks] * with_hooks:
            if trial.why_idle(opening.subject):
                continue
            async for stage in trial.stages(opening.subject, taken):
                if restarts or not any(step.restarts for step in stage.steps):
                    await taken.take(stage)
        await context.close()
        dsh.model.take_problems()
        problems = [finding.result for finding in taken.findings if not finding.result.ok]
        print(*(problem.message for problem in problems), *context.report.contributions, sep="\n")
        return Outcome(
            problems, {each.name: (each.state, each.reason) for each in context.report.contributions}, context
        )

    return run
