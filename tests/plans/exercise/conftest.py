import shutil
from dataclasses import dataclass

import pytest

from harness import Profile
from harness.drivers.packages.profile import copy_in
from harness.plans.exercise.keys import ExerciseKeys
from harness.plans.exercise.stages import Exercising
from harness.run.baseline import Baselines
from harness.run.plan import Plan, Stage
from harness.run.play import Play
from harness.steps.context import Context
from harness.steps.exercise.listing import Tally
from harness.steps.host import Restart
from harness.steps.session import New
from harness.system.paths import PLUGINS


@dataclass
class Outcome:
    problems: list
    states: dict

    def about(self, words):
        """The one problem that has these words."""
        found = [problem for problem in self.problems if words in problem.message]
        assert len(found) == 1, self.problems
        return found[0]


@pytest.fixture
def exercised(dsh_start, tmp_path):
    """Take the exercising stages, with no control, on a sound fixture in which each (file, old, new) is replaced."""

    async def run(name, *edits, config=None, restarts=False, timeouts=None):
        folder = shutil.copytree(PLUGINS / "sound" / name, tmp_path / name)
        for file, old, new in edits:
            text = (folder / file).read_text(encoding="utf-8")
            assert text.count(old) == 1, old
            (folder / file).write_text(text.replace(old, new), encoding="utf-8")
        dsh = await dsh_start(Profile(), shared=False, boot=False)
        await dsh.command("web", "--dump-config")
        dsh.installed[str(folder)], dsh.observed, dsh.planned = copy_in(dsh.home, folder), True, True
        context = Context(dsh, Baselines(dsh_start, dsh.case, Profile()), str(folder))
        play = Play(Plan(profile=Profile(), stages=[], plugin=str(folder)), context)
        await play.take(running := Stage("start", [New()]))
        dsh.timeouts = timeouts or dsh.timeouts
        exercising = Exercising(ExerciseKeys.model_validate(config or {}), running)
        async for stage in exercising.stages(play):
            await play.take(stage)
        restart = Stage("restart", [Restart()])
        for stage in [restart, *exercising.after(restart)] if restarts else []:
            await play.take(stage)
        await play.take(Stage("tally", [Tally()]))
        await context.close()
        dsh.model.take_problems()
        problems = [finding.result for finding in play.findings if not finding.result.ok]
        print(*(problem.message for problem in problems), *context.report.contributions, sep="\n")
        return Outcome(problems, {each.name: (each.state, each.reason) for each in context.report.contributions})

    return run
