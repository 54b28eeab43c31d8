"""Each fault of the scripted engine turns the right check of the engines suite red."""

import dataclasses

import pytest

from harness import Defect
from harness.drivers.acp.scripted.faults import FAULTS
from harness.system.waiting import Timeouts

CHAIN, RELOAD = "whole_chain", "new_process"
# fault: the suite's test and its arguments, the check, words of its message
RED = {
    "ignores-servers": ((CHAIN, "stdio"), "mcp.chain", 'link 2 of 6, "listed by the engine"'),
    "drops-env": ((CHAIN, "stdio"), "mcp.chain", "without its `env` entries"),
    "drops-headers": ((CHAIN, "http"), "mcp.chain", "no bearer token"),
    "hides-tools": ((CHAIN, "sse"), "mcp.chain", 'link 3 of 6, "offered to the model"'),
    "invents-results": ((CHAIN, "stdio"), "mcp.chain", "got no call, although acp.jsonl:"),
    "drops-results": ((CHAIN, "stdio"), "mcp.chain", 'link 5 of 6, "nonce returned to the model"'),
    "hides-calls": ((CHAIN, "stdio"), "mcp.chain", 'link 6 of 6, "shown in ACP updates"'),
    "saves-servers": (("only_from_the_session",), "mcp.own_config", ".scripted/config.json"),
    "shares-servers": (("private",), "mcp.private", "called it"),
    "late-tools": (("first_prompt",), "mcp.first_prompt", "too soon"),
    "never-asks": (("permission",), "engine.permission", "without asking"),
    "ignores-rejection": (("permission",), "engine.refusal", "no permission was given"),
    "nameless-calls": (("names_its_tool",), "engine.tool_name", "Returns a fresh nonce"),
    "no-commands": (("commands",), "engine.commands", "no commands"),
    "no-skills": (("skill",), "engine.skills", "does not describe the skill"),
    "forgets": ((RELOAD, "load"), "engine.memory", "lacks the turn from before"),
    "drops-servers-on-load": ((RELOAD, "resume"), "mcp.chain", "nobody asked"),
    "loses-sessions": ((RELOAD, "load"), "engine.session", "Unknown session"),
    "trims-pieces": (("long_reply",), "engine.text", "became"),
    "thinks-aloud": (("thoughts",), "engine.thoughts", "as part of the answer"),
    "empty-plans": (("a_plan",), "engine.plan", "lacks the task"),
    "drops-attachments": (("an_image",), "engine.image", "its model got none"),
    "hides-errors": (("error_of_the_model",), "engine.error", "with no word of that"),
    "crosses-sessions": (("two_sessions",), "engine.sessions", "with two sessions at once"),
    "no-replay": (("is_replayed",), "engine.replay", "without replaying"),
    "dies": (("shakes_hands",), "engine.turn", "code 3 before it answered session/prompt\nOn stderr it printed:"),
}
# These show in the handshake.
RED_FROM_START = {
    "junk": (("shakes_hands",), "engine.stdout", "Welcome to the scripted engine!"),
    "wrong-version": (("shakes_hands",), "engine.handshake", "with 99"),
    "no-sse": ((CHAIN, "sse"), "engine.capability", "add it to `lacks`"),
}
TESTED_BELOW = {
    "needs-login",
    "no-funds",
    "hangs",
    "ignores-cancel",
    "floods-stderr",
    "needs-authenticate",
    "no-images",
}
TESTED_THROUGH_A_BRIDGE = {"slow-start", "outlives-stdin"}


def cases(table):
    return [
        pytest.param(fault, test, check, says, id=fault, marks=pytest.mark.turns_red(check))
        for fault, (test, check, says) in table.items()
    ]


@pytest.fixture(scope="module")
async def shared_bench(bench_for):
    async with bench_for("scripted") as bench:
        await bench.start()
        yield bench


@pytest.fixture
def bench(shared_bench):
    yield shared_bench
    shared_bench.engine.misbehave()
    shared_bench.broken = ""


def test_every_fault_is_tested():
    assert {*RED, *RED_FROM_START, *TESTED_BELOW, *TESTED_THROUGH_A_BRIDGE} == set(FAULTS)


@pytest.mark.parametrize(("fault", "test", "check", "says"), cases(RED))
async def test_a_fault_turns_one_check_red(bench, run_suite_test, red, fault, test, check, says):
    bench.engine.misbehave(fault)
    case = await run_suite_test(bench, *test)
    assert [problem.id for problem in case.problems] == [check]
    red(case.problems[0], says, blame="engine")


@pytest.mark.parametrize(("fault", "test", "check", "says"), cases(RED_FROM_START))
async def test_a_fault_of_the_handshake_turns_one_check_red(bench_for, run_suite_test, red, fault, test, check, says):
    async with bench_for(f"scripted:{fault}") as bench:
        case = await run_suite_test(bench, *test)
    assert [problem.id for problem in case.problems] == [check]
    assert [cell.text for cell in case.report.cells] == ["FAIL"]
    red(case.problems[0], says, blame="engine")


@pytest.mark.turns_red("engine.file")
async def test_a_link_that_never_reaches_the_model(bench, run_suite_test, red):
    bench.engine.misbehave("drops-attachments")
    red((await run_suite_test(bench, "link_to_a_file")).problems[0], "neither the name nor the content")


@pytest.mark.turns_red("engine.client")
async def test_a_clients_answer_that_never_reaches_the_model(bench_for, run_suite_test, red):
    async with bench_for("scripted:drops-results") as bench:
        for test in ("clients_files", "clients_terminal"):
            red((await run_suite_test(bench, test)).problems[0], "its model did not get the client's answer")


async def test_what_acp_leaves_optional_is_no_failure_under_a_recipe_that_lacks_nothing(bench_for, run_suite_test):
    async with bench_for("scripted:no-images") as bench:
        case = await run_suite_test(bench, "an_image")
    assert (case.problems, [(cell.row, cell.text) for cell in case.report.cells]) == ([], [("images", "no")])


@pytest.mark.turns_red("engine.account", "engine.start")
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("needs-login", "please log in"),
        ("needs-authenticate", "offers: Log in to the scripted engine"),
        ("no-funds", "top up your account"),
    ],
)
async def test_no_account_is_inconclusive_in_the_engines_words(bench_for, run_suite_test, red, fault, words):
    async with bench_for(f"scripted:{fault}") as bench:
        first, second = [await run_suite_test(bench, test) for test in ("shakes_hands", "skill")]
    red(first.problems[0], words, verdict="inconclusive", blame="environment")
    assert [cell.text for cell in first.report.cells] == ["needs a login or funds"]
    red(second.problems[0], "not run, because of engine.account", verdict="inconclusive")


@pytest.mark.turns_red("engine.turn")
async def test_an_engine_that_hangs_is_ended_and_not_waited_for_again(bench_for, run_suite_test, red):
    async with bench_for("scripted:hangs", Timeouts(turn=3)) as bench:
        case = await run_suite_test(bench, "shakes_hands")
        assert not bench.running
        assert bench.broken
    red(case.problems[0], "did not answer session/prompt within 3 s", blame="engine")


@pytest.mark.turns_red("engine.cancel")
async def test_an_engine_that_ignores_a_cancel_fails(bench_for, run_suite_test, red):
    async with bench_for("scripted:ignores-cancel", Timeouts(turn=5)) as bench:
        case = await run_suite_test(bench, "cancelled_turn")
        assert "session/cancel" in [frame.method for frame in bench.frames]
    red(case.problems[0], "did not answer session/prompt", blame="engine")


async def test_a_flood_on_stderr_blocks_nothing_and_is_cut_short_in_the_evidence(bench_for, run_suite_test):
    async with bench_for("scripted:floods-stderr") as bench:
        case = await run_suite_test(bench, "shakes_hands")
        assert 0 < (bench.rig.store.folder / "engine.log").stat().st_size < 2 << 20
    assert not case.problems


@pytest.mark.parametrize("race", [False, True])
async def test_a_known_defect_is_shown_and_its_absence_is_noticed(bench, run_suite_test, monkeypatch, race):
    defects = {"private-servers": Defect(reason="it shares", says="a session without", race=race)}
    recipe = bench.choice.recipe.model_copy(update={"defects": defects})
    monkeypatch.setattr(bench, "choice", dataclasses.replace(bench.choice, recipe=recipe))
    fixed = await run_suite_test(bench, "private")
    bench.engine.misbehave("shares-servers")
    defective = await run_suite_test(bench, "private")
    if race:
        assert (fixed.problems, fixed.report.notes) == ([], ["a known race did not show in this run: it shares"])
    else:
        assert "no longer reproduces: it shares" in fixed.problems[0].message
    assert (defective.report.exit_code, [cell.text for cell in defective.report.cells]) == (0, ["known defect"])
