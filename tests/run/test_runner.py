"""What the runner sees without being asked, whom it blames, and the scenario that it saves."""

import json
from pathlib import Path

import pytest
import yaml

from harness import Profile, checks
from harness.checks.result import failed
from harness.run.plan import Stage
from harness.steps.vocabulary import VERBS, parse

CRASHING_BUTTON = """
window.__ModuleLoader__.load({
  id: '@stranger/plugin',
  factory(require) {
    const { createElement, useState } = require('react')
    function Button() {
      const [user, setUser] = useState({ title: 'Who am I' })
      return createElement('button', { onClick: () => setUser(undefined) }, user.title)
    }
    return {
      inject: ['slots'],
      apply(ctx) {
        ctx.slots.inject('sidebar.footer.action', () =>
          ctx.slots.register({ name: 'sidebar.footer.action', id: 'who' }, Button))
      },
    }
  },
})
"""
PYTHON_TEST = """
from harness import call, checks

async def test_where(dsh):
    turn = await (await dsh.session()).turn("Where?", call("working_directory"), "Here.")
    dsh.expect(checks.turn.tool_returned(turn, "working_directory"))
"""


def stage(*written):
    return [Stage("steps", [parse(step) for step in written])]


def problems(results):
    return [result for result in results if not result.ok]


@pytest.mark.thorough
@pytest.mark.turns_red("boot.loaded", "boot.settings", "boot.rows")
async def test_a_plugin_that_does_not_run_passes_no_step(dsh_start, play_on, write_plugin, faulty, red):
    rowless = write_plugin({"p.yml": "[]"}, folder="a", name="rowless")
    patch = [{"insert": [{"id": "asleep", "name": "asleep", "disabled": True}]}]
    disabled = write_plugin({"p.yml": json.dumps(patch)}, folder="b", name="asleep")
    throws = faulty("throws-in-apply")
    dsh = await dsh_start(Profile(plugins=[rowless, disabled, throws]))

    async def only_problem(plugin):
        (problem,) = problems(await play_on(dsh, stage("new", {"prompt": "hello"}), plugin=plugin))
        assert not dsh.sessions
        return problem

    red(await only_problem(rowless), "adds no row and changes none", blame="plugin")
    red(await only_problem(disabled), "the row asleep of asleep is disabled", verdict="inconclusive")
    red(await only_problem(throws), "the cache size must be positive", blame="plugin")
    dsh.profile = Profile(rows={"aslep": {}})
    red(await only_problem(None), "Did you mean 'asleep'?", verdict="inconclusive")


async def test_a_missing_tool_meets_no_expected_error(dsh_bare, play_on, red):
    call = {"prompt": "Delete it", "replies": [{"call": "no_such_tool"}, "Refused."]}
    steps = stage("new", call, {"expect": {"result": {"tool": "no_such_tool", "error": True}}})
    (problem,) = problems(await play_on(dsh_bare, steps))
    red(problem, "has no tool no_such_tool")


@pytest.mark.thorough
@pytest.mark.turns_red("page.errors")
async def test_a_page_that_crashes_after_it_has_loaded(dsh_start, play_on, write_plugin, red):
    manifest = {"bundle": {"patch": "./p.yml"}, "client": {"platform": "web"}}
    exports = {".": "./index.js", "./client": "./client.js"}
    dsh = await dsh_start(
        Profile(plugins=[write_plugin({"client.js": CRASHING_BUTTON}, dsh=manifest, exports=exports)])
    )
    (problem,) = problems(await play_on(dsh, stage("page", {"click": "Who am I"}, {"send": "Hello"})))
    red(problem, "reading 'title'")


@pytest.mark.thorough
def test_scenarios_and_python_tests_get_their_blame_from_a_control(run_cli, faulty, tmp_path):
    steps = ["new", {"call": "working_directory"}]
    for name in ("a.yaml", "b.yaml"):
        (tmp_path / name).write_text(json.dumps({"dsh-scenario": 1, "steps": steps}), encoding="utf-8")
    (tmp_path / "test_mine.py").write_text(PYTHON_TEST, encoding="utf-8")
    run = run_cli("run", "a.yaml", "b.yaml", "test_mine.py", "--plugin", faulty("breaks-tool-calls"))
    assert [(entry.id, entry.blame, entry.plugin) for entry in run.problems] == [
        ("turn.tool_result", "plugin", "dsh-breaks-tool-calls")
    ] * 3, run.output
    assert run.output.count("\nFAIL  ") == 1, run.output
    assert "also in: b.yaml::scenario\n  also in: test_mine.py::test_where" in run.output
    assert (run.folder / "report.html").read_text("utf-8").count("<article") == 1


@pytest.mark.nightly
def test_a_failure_of_check_is_saved_as_a_short_scenario_that_repeats_it(run_cli, write_plugin):
    config = "expect: {calls: [{tool: working_directory}, {tool: read, arguments: {file_path: absent.txt}}]}"
    run = run_cli("check", "--quick", write_plugin({"dsh-e2e.yaml": config}))
    (finding,) = run.problems
    assert (finding.id, finding.blame) == ("turn.tool_result", "host"), "it fails in the same way without the plugin"
    steps = yaml.safe_load((run.folder / finding.scenario).read_bytes())["steps"]
    assert steps[-1] == {"call": "read", "arguments": {"file_path": "absent.txt"}}
    assert not {"presets", "old_session"} & set(map(str, steps))
    assert {"call": "working_directory"} not in steps
    command, *arguments = finding.again.split()
    (again,) = run_cli(*arguments).problems
    assert (command, again.id, again.blame) == ("dsh-e2e", finding.id, "host")
    assert "absent.txt" in again.message


def test_the_host_overrules_our_rules_on_a_log():
    ours = failed("row 3 is of a type that we do not know").named("log.valid")
    assert "do not fit this host" in checks.log.as_host_decides(ours, opens=True).message
    assert checks.log.as_host_decides(ours, opens=True)
    assert checks.log.as_host_decides(ours, opens=False) == ours


def test_every_shipped_step_is_read_back_as_it_was_written():
    files = Path(__file__).parents[2].glob("suites/bugs/*.yaml")
    written = [step for path in files for step in yaml.safe_load(path.read_bytes())["steps"]]
    steps = [parse(step) for step in written if "add" not in step]
    assert {step.verb for step in steps} < set(VERBS)
    for step in steps:
        assert parse(step.written()) == step.model_copy(update={"fails": None, "cell": None})


@pytest.mark.parametrize("step", ["new", "page"])
def test_a_step_after_a_boot_that_ran_out_of_time_says_so(run_cli, tmp_path, step):
    steps = f"steps: [{{new: standard, fails: boot.ready}}, {step}]"
    file = tmp_path / "hangs.yaml"
    file.write_text(
        f"dsh-scenario: 1\ntimeouts: {{boot: 0.001}}\nbug: {{summary: It hangs}}\n{steps}", encoding="utf-8"
    )
    run = run_cli("run", file)
    assert "the host never became ready" in run.output
    assert "AttributeError" not in run.output
