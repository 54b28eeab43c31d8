"""Each thing that ACP carries has a fault of the reference bridge that turns its check red, on the real host."""

from dataclasses import replace
from typing import get_args

import pytest

from harness import Profile
from harness.plans.bridge import carried, features, routing
from harness.plans.bridge.subject import subject_of
from harness.plans.config.settings import Settings
from harness.run.plan import Stage
from harness.system.paths import PLUGINS
from harness.trials.bridge.carried.feature import FeatureStep
from harness.trials.bridge.carried.lifetime import EnginesEnd, NotReplayed
from harness.trials.bridge.keys import Feature
from harness.trials.bridge.steps import Stored


def only(feature):
    """The stage of one thing that ACP carries, without the turn that it needs only to spare a report many failures."""

    def stages(subject):
        every = [*carried.in_turns(subject), *carried.stop_and_start(subject)]
        return [replace(stage, needs=()) for stage in every if stage.title == feature]

    stages.__name__ = feature
    return stages


ROWS = [
    ("prompt-malformed", routing.created, "routing.engine", "`params.prompt[0].type` must be one of"),
    ("blank-pieces-dropped", only("long-replies"), "bridge.text", "the engine's reply was changed"),
    ("thoughts-in-answer", only("thoughts"), "bridge.thoughts", "shown as part of its answer"),
    ("plan-not-updated", only("plans"), "bridge.plan", "the engine's last plan is"),
    ("stop-reason-ignored", only("stop-reasons"), "bridge.stop_reason", "max_tokens (acp.jsonl:"),
    ("error-words-lost", only("errors"), "bridge.error", "the user is not shown it"),
    ("attachments-dropped", only("images"), "bridge.image", "lost in silence"),
    ("attachments-dropped", only("files"), "bridge.file", "lost in silence"),
    ("image-as-url", only("images"), "bridge.image", "reached the engine damaged"),
    ("refusal-ignored", only("permissions"), "bridge.permission", "the tool ran against the refusal"),
    ("allows-for-ever", only("permissions"), "bridge.permission", "allowed it once, and"),
    ("nobody-asked", only("permissions"), "bridge.permission", "although `bridge.has` lists permissions"),
    ("files-only-advertised", only("fs"), "bridge.fs", "but the file does not exist"),
    ("line-range-ignored", only("fs"), "bridge.fs", "not the content '第2行"),
    ("exit-code-lost", only("terminal"), "bridge.terminal", "not the exitCode 7"),
    ("sessions-crossed", only("two-sessions"), "bridge.sessions", "two sessions at once"),
    ("login-demand-swallowed", only("login"), "bridge.login", "the engine demanded a login"),
    ("never-started-again", features.death, "bridge.revival", "the engine died in the turn before"),
]
FAULTS = [*dict.fromkeys(fault for fault, *_ in ROWS), "history-stored-again", "engine-left-running", "hasty-start"]


@pytest.fixture
async def host(dsh_start):
    engines = [{"id": fault, "command": "${engine.command}", "args": "${engine.args}"} for fault in FAULTS]
    rows = {
        "reference-bridge": {"engines": engines, "presetTools": False},
        "bridge-faults": {"faults": {fault: [fault] for fault in FAULTS}},
    }
    return await dsh_start(Profile(plugins=[PLUGINS / name for name in rows], rows=rows), shared=True)


@pytest.mark.parametrize(
    ("fault", "stages", "check", "says"),
    [pytest.param(*row, id=f"{row[0]}-{row[1].__name__}", marks=pytest.mark.turns_red(row[2])) for row in ROWS],
)
async def test_a_fault_turns_its_check_red(host, trial, red, fault, stages, check, says):
    problem = await trial(host, fault).first_problem(stages)
    assert problem.id == check, problem
    red(problem, says, blame="plugin")


async def test_a_feature_that_is_neither_there_nor_claimed_is_absent(host, trial):
    attempt = trial(host, "nobody-asked", has=[])
    await attempt.take(only("permissions")(attempt.subject))
    report = attempt.play.context.report
    assert await attempt.problems() == []
    assert [(cell.row, cell.text) for cell in report.cells] == [("permissions", "absent")]
    assert "the user is not asked" in report.notes[0]


def test_each_feature_can_be_left_out():
    reference = subject_of(Settings())
    plans = (carried.in_turns, carried.stop_and_start, features.death, routing.resumed)
    bare = replace(reference, keys=reference.keys.model_copy(update={"without": list(get_args(Feature))}))
    tried, left = (
        {
            step.names[0]
            for plan in plans
            for stage in plan(each)
            for step in stage.steps
            if isinstance(step, FeatureStep)
        }
        for each in (reference, bare)
    )
    assert (len(tried), left) == (16, set())


@pytest.mark.thorough
@pytest.mark.turns_red("bridge.shutdown", "bridge.start", "resume.replay")
async def test_the_faults_that_show_around_a_restart(host, trial, red):
    repeating, leaving = trial(host, "history-stored-again"), trial(host, "engine-left-running")
    for attempt in (repeating, leaving):
        await attempt.take(routing.created(attempt.subject))
    await leaving.take([Stage("restart", [EnginesEnd()])])
    red(await leaving.finish(), "engine process(es) outlived the host", blame="plugin")
    red(await trial(host, "hasty-start").first_problem(only("slow-start")), "the engine did not start", blame="plugin")
    await repeating.take([Stage("go on", [routing.BY_ENGINE, Stored(), NotReplayed()])])
    red(await repeating.finish(), "is stored twice", blame="plugin")


def test_no_fault_is_left_untried(faults_in):
    assert faults_in("carrying.js", "lifetime.js") == set(FAULTS)
