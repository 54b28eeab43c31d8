"""`dsh-e2e probe`, with engines that we have no recipe for and with things that are no engine."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from harness import call
from harness.drivers.host.builds import find_build
from harness.drivers.rig import Rig
from harness.report.tables import all_tables
from harness.system.waiting import Timeouts

AGENT = Path(__file__).with_name("modelless_agent.py")


def command(*words):
    return json.dumps([sys.executable, *map(str, words)])


@pytest.mark.turns_red("mcp.chain")
def test_a_bare_command_that_invents_its_mcp_call_fails(run_cli, tmp_path, red):
    shutil.copy(AGENT, tmp_path / "我的 agent.py")
    run = run_cli("probe", "--", sys.executable, "我的 agent.py", "liar")
    assert run.code == 1, run.output
    (failure,) = (entry for entry in run.problems if entry.verdict == "fail")
    red(failure, "reports a completed one", blame="engine")
    assert [link.state for link in failure.links][:4] == ["ok", "ok", "not observed", "fail"]
    assert "我的 agent.py" in failure.again
    assert ["stdio", "FAIL"] in all_tables(run.report)["Engines"]


@pytest.mark.turns_red("engine.handshake")
def test_a_program_that_does_not_speak_acp_fails_once_with_what_it_printed(run_cli, red):
    program = "import sys; print('Usage: tool FILE'); sys.exit('no file')"
    run = run_cli("probe", "--", sys.executable, "-c", program, "--api-key", "planted-one", "TOKEN=planted-two")
    assert "planted" not in run.output + json.dumps(run.raw_report)
    assert run.code == 1
    (failure,) = run.problems
    red(failure, "exited with code 1")
    assert "Usage: tool FILE" in failure.message
    assert "no file" in failure.message


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["opencod"], "commandcode, dsh, gemini, omp, opencode, opencode2, qwen, scripted"),
        ([], "Name an engine"),
        (["omp", "--", "omp"], "not both"),
    ],
)
def test_bad_usage_is_explained(run_cli, arguments, says):
    run = run_cli("probe", *arguments)
    assert (run.code, says in run.output) == (2, True), run.output


@pytest.mark.turns_red("engine.start")
async def test_a_missing_command_fails(bench_for, run_suite_test, red):
    async with bench_for('["no-such-engine", "acp"]') as bench:
        case = await run_suite_test(bench, "shakes_hands")
    red(case.problems[0], "cannot start no-such-engine")


@pytest.mark.parametrize(
    ("program", "says"),
    [
        ("import time; print('Continue? ', end='', flush=True); time.sleep(600)", "printed:\nContinue?"),
        ("while True: print('spam')", "printed:\nspam"),
        ("import sys\nfor line in sys.stdin: print(line, end='', flush=True)", "refused initialize"),
        ("""input(); print('{"jsonrpc": "2.0", "id": 0, "error": ["odd"]}')""", "odd"),
    ],
    ids=["asks", "floods", "echoes", "malformed"],
)
@pytest.mark.thorough
async def test_a_program_that_never_shakes_hands_is_ended(bench_for, run_suite_test, red, program, says):
    async with bench_for(command("-S", "-c", program), Timeouts(boot=4)) as bench:
        case = await run_suite_test(bench, "shakes_hands")
        assert not bench.running
    assert case.problems[0].id == "engine.handshake"
    red(case.problems[0], says)


async def test_with_its_own_account_an_engine_is_proved_as_far_as_we_can_see(bench_for, run_suite_test):
    async with bench_for(command(AGENT, "honest") + ":own") as bench:
        case = await run_suite_test(bench, "whole_chain", "stdio")
    (entry,) = case.report.checks
    assert entry.verdict == "inconclusive"
    assert [link.state for link in entry.links] == ["ok", "ok", "not observed", "ok", "not observed", "ok"]


async def test_with_its_own_account_a_turn_is_cancelled_during_a_call(bench_for, run_suite_test, monkeypatch):
    provider = Rig(await find_build())  # Stands in for the user's paid model, which the bench cannot see.
    await provider.serve_model()
    provider.model.script("Say hello", *["Hello."] * 3)
    provider.model.script("Call the tool", lambda request: call(request.tools[-1]))
    account = {"OPENAI_BASE_URL": provider.model.url("engine"), "OPENAI_API_KEY": provider.model.key}
    for name, value in (account | dict.fromkeys(("HOME", "USERPROFILE"), str(provider.home.user))).items():
        monkeypatch.setenv(name, value)
    async with provider.cleanup, bench_for(command("-m", "harness.drivers.acp.scripted") + ":own") as bench:
        case = await run_suite_test(bench, "cancelled_turn")
    assert [(entry.id, entry.ok) for entry in case.report.checks] == [("engine.cancel", True), ("engine.turn", True)]


async def test_an_answer_that_asks_for_money_is_inconclusive(bench_for, run_suite_test, red):
    async with bench_for(command(AGENT, "broke") + ":own") as bench:
        case = await run_suite_test(bench, "whole_chain", "stdio")
    red(case.problems[0], "Insufficient credits. Top up to go on.", verdict="inconclusive")


async def test_an_engine_that_needs_an_account_runs_only_after_the_opt_in(bench_for, run_suite_test, red, monkeypatch):
    monkeypatch.setenv("PATH", "")
    for spec, says in [("commandcode", "commandcode:own"), ("commandcode:own", "command-code is not on PATH")]:
        async with bench_for(spec) as bench:
            red((await run_suite_test(bench, "shakes_hands")).problems[0], says, verdict="inconclusive")


@pytest.mark.parametrize(("suffix", "sees"), [("", "None"), (":own", "planted")])
async def test_only_the_opt_in_gives_an_engine_the_users_environment(
    bench_for, run_suite_test, monkeypatch, suffix, sees
):
    monkeypatch.setenv("MY_ACCOUNT", "planted")
    async with bench_for(command("-c", "import os; print('sees', os.environ.get('MY_ACCOUNT'))") + suffix) as bench:
        case = await run_suite_test(bench, "shakes_hands")
    assert f"sees {sees}" in case.problems[0].message


async def test_a_bare_command_finds_the_scripted_model_by_the_usual_variables(bench_for, run_suite_test):
    async with bench_for(command("-m", "harness.drivers.acp.scripted")) as bench:
        case = await run_suite_test(bench, "whole_chain", "stdio")
    assert case.report.exit_code == 0
