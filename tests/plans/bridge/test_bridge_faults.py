"""Each fault of the reference bridge turns the right check red, in the suites' own plans and on the real host.

One host carries all the faults, each on an engine of its own.
"""

import functools
from dataclasses import replace

import pytest

from harness import Profile
from harness.plans.bridge import connectors, features, routing
from harness.run.plan import Stage
from harness.steps.engine import Misbehave
from harness.system.paths import PLUGINS

CREATED, SWITCHED, RESTART = routing.created, routing.switched, routing.resumed
TOOLS, COMMANDS = features.tools, features.commands
CANCEL, TIMEOUT, DEATH = features.cancel, features.timeout, features.death
STORE, NONE, FILTERS = connectors.store, connectors.none, connectors.filters


def last_stage(stages_of):
    """Without the plain switch before it, which stops a bridge that ignores the picker."""
    return functools.wraps(stages_of)(lambda subject: [replace(stages_of(subject)[-1], needs=())])


SECOND, BACK = last_stage(features.second_engine), last_stage(features.back_to_native)
IN_ONE_RUN = [
    ("marker-only-preset", TOOLS, "tools.mounted", "missing: ask_user_question, "),
    ("picker-bypasses-factory", SWITCHED, "routing.engine", "the native model answered (model.jsonl:"),
    ("picker-bypasses-factory", BACK, "routing.native", "with the preset standard went to the engine"),
    ("picker-bypasses-factory", SECOND, "routing.switch", "still went to the engine process of acp-picker"),
    ("uninjected-service-fallback", CREATED, "routing.engine", "and then got no prompt"),
    ("native-answers-too", CREATED, "routing.engine", "as well"),
    ("answer-dropped", CREATED, "routing.engine", "the engine said 'nonce-"),
    ("stale-write-handle", SECOND, "routing.engine", "ended as error: "),
    ("unadvertised-tool-call", CREATED, "log.valid", "[tool-call]"),
    ("dangling-call", CREATED, "log.valid", "[tool-unanswered]"),
    ("dangling-call", CANCEL, "log.valid", "[tool-unanswered]"),
    ("dangling-call", DEATH, "log.valid", "[tool-unanswered]"),
    ("prompt-not-logged", CREATED, "log.turn_stored", "the log on disk lacks its prompt"),
    ("cancel-not-forwarded", CANCEL, "turn.cancel", "it got no session/cancel"),
    ("errors-swallowed", TIMEOUT, "turn.error_shown", "ended as completed with no error"),
    ("errors-swallowed", DEATH, "turn.error_shown", "ended as completed with no error"),
    ("commands-dropped", COMMANDS, "engine.commands_captured", "lacks review, summarize"),
    ("mcp-never-passed", STORE, "mcp.forwarded", "has none of the 3 server(s)"),
    ("mcp-token-dropped", STORE, "mcp.forwarded", "lacks Authorization in `headers`"),
    ("mcp-none-ignored", NONE, "mcp.forwarded", "should have been left out"),
    ("results-dropped", STORE, "mcp.chain", '"paired in the stored log"'),
]
AFTER_A_RESTART = [
    # First, so that it does not also take the sessions that the next fault lets fall.
    ("default-engine-takes-native", RESTART, "resume.native", "with the preset standard went to the engine"),
    ("resume-falls-back-to-native", RESTART, "resume.engine", "the native model answered (model.jsonl:"),
    ("session-map-not-saved", RESTART, "resume.engine_session", "got no session/load or session/resume"),
    ("turn-numbers-restart", RESTART, "log.valid", "[turn]"),
    ("mcp-dropped-on-load", STORE, "resume.mcp", "session/load (acp.jsonl:"),
]
CRASH = "uninjected-service-crash"
FAULTS = [*dict.fromkeys(fault for fault, *_ in [*AFTER_A_RESTART, *IN_ONE_RUN]), CRASH]


def faulty_profile():
    def engine(id, **more):
        return {"id": id, "command": "${engine.command}", "args": "${engine.args}", **more}

    own = {"mcp-none-ignored": {"mcp": "none"}, "errors-swallowed": {"promptTimeoutMs": 3000}}
    engines = [engine(id, **own.get(id, {})) for id in ["sound", *FAULTS]]
    return Profile(
        plugins=[PLUGINS / name for name in ("reference-bridge", "bridge-faults", "tool-probe")],
        rows={
            "reference-bridge": {"engines": [*engines, {"id": "missing", "command": "${home}/no-such-engine"}]},
            "bridge-faults": {"faults": {fault: [fault] for fault in FAULTS}, "trace": "${home}/trace.log"},
        },
    )


@pytest.fixture
async def host(dsh_start):
    return await dsh_start(faulty_profile(), shared=True)


def turning_red(rows):
    return [pytest.param(*row, id=f"{row[0]}-{row[1].__name__}", marks=pytest.mark.turns_red(row[2])) for row in rows]


@pytest.mark.parametrize(("fault", "test", "check", "says"), turning_red(IN_ONE_RUN))
async def test_a_fault_turns_its_check_red(host, trial, red, fault, test, check, says):
    problem = await trial(host, fault).first_problem(test)
    assert problem.id == check, problem
    red(problem, says, blame="plugin")


async def test_a_preset_without_tools_fails_with_no_list_to_compare(host, trial, red):
    problem = await trial(host, "marker-only-preset", tools=None).first_problem(TOOLS)
    red(problem, "the preset has no file tool, no shell tool, no skill tool", blame="plugin")


async def test_a_fault_of_the_picker_is_one_finding(host, trial):
    attempt = trial(host, "picker-bypasses-factory")
    for stages_of in (SWITCHED, features.second_engine, features.back_to_native):
        await attempt.take(stages_of(attempt.subject))
    assert [problem.id for problem in await attempt.problems()] == ["routing.engine"]


async def test_filters_that_have_no_effect(host, trial, red):
    red(await trial(host, "sound").first_problem(FILTERS), '"left-connectorId" should have been left out')


async def test_an_engine_that_cannot_start_is_named(host, trial, red):
    red(await trial(host, "missing").first_problem(CREATED), "no-such-engine")


async def test_a_dying_engine_gets_the_blame(host, trial, red):
    attempt = trial(host, "sound")
    await attempt.take([Stage("dies", [Misbehave(misbehave=["dies"])])])
    red(await attempt.first_problem(CREATED), "the engine exited with code 3", blame="engine")


async def test_the_trace_adds_its_reason_to_a_failure(host, trial, red):
    await trial(host, "uninjected-service-fallback").first_problem(CREATED)
    problem = await trial(host, "uninjected-service-fallback", trace="${home}/trace.log").first_problem(CREATED)
    red(problem, 'cannot get property \\"systemPrompt\\" without inject')
    assert problem.message.count("error-fallback") == 2, "one for each step of this turn, and none of the turn before"


@pytest.mark.thorough
@pytest.mark.turns_red("resume.native", "resume.engine", "resume.engine_session", "resume.mcp", "log.valid")
async def test_the_faults_that_show_after_a_restart(host, trial, red):
    """One restart serves them all."""
    runs = []
    for fault, stages_of, check, says in AFTER_A_RESTART:
        attempt = trial(host, fault)
        stages = stages_of(attempt.subject)
        at = next(index for index, stage in enumerate(stages) if routing.RESTART in stage.steps)
        await attempt.take(stages[:at])
        runs.append((attempt, [replace(stages[at], steps=stages[at].steps[1:]), *stages[at + 1 :]], check, says))
    await routing.RESTART.take(attempt.play.context)
    # Backwards, so that the connector store of the last one is gone before the others load their sessions.
    for attempt, stages, check, says in reversed(runs):
        await attempt.take(stages)
        problem = await attempt.finish()
        assert problem.id == check, problem
        red(problem, says, blame="plugin")


@pytest.mark.turns_red("routing.engine")
async def test_a_crash_of_the_host_is_reported_with_its_cause(host, trial, red):
    problem = await trial(host, CRASH).first_problem(CREATED)
    red(problem, "the host exited with code 1")
    assert '"systemPrompt" without inject' in problem.message


def test_no_fault_is_left_untried(faults_in):
    assert faults_in("routing.js", "turns.js", "forwarding.js") == set(FAULTS)
