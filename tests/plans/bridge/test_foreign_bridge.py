"""The suites on a bridge that shares nothing with the reference bridge, run as its author would run them."""

import shutil
from pathlib import Path

import pytest

from harness.system.paths import PLUGINS

STREAM_BRIDGE = Path(__file__).with_name("stream-bridge")
PATIENT = "timeouts: {boot: 240, turn: 180, page: 150}\n"


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "我的 bridge"
    shutil.copytree(STREAM_BRIDGE, folder)
    with (folder / "dsh-e2e.yaml").open("a", encoding="utf-8") as config:
        config.write(PATIENT)
    return folder


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert text.count(old) == 1
    path.write_text(text.replace(old, new), "utf-8")


@pytest.mark.thorough
def test_a_sound_bridge_passes_routing(repository, run_cli):
    run = run_cli("run", "routing", cwd=repository)
    assert run.code == 0, run.output
    routing = {"routing.engine", "routing.native", "resume.engine", "resume.engine_session", "resume.native"}
    routing.add("resume.replay")
    assert {entry.id for entry in run.report.checks} == routing | {"log.valid", "log.turn_stored", "export.download"}
    assert "reference bridge" not in run.output


@pytest.mark.nightly
def test_a_bridge_that_forgets_its_sessions_fails_after_the_restart(repository, run_cli, red):
    edit(repository / "index.js", "if (existsSync(note))", "if (false)")
    run = run_cli("run", "routing", cwd=repository)
    assert run.code == 1, run.output
    assert [entry.id for entry in run.problems] == ["resume.engine_session"]
    red(run.problems[0], "the engine got no session/load or session/resume for scripted-", blame="plugin")
    assert any(name.endswith("/acp.jsonl") for name in run.problems[0].evidence)


@pytest.mark.nightly
@pytest.mark.parametrize(
    ("file", "old", "new", "test", "check", "says"),
    [
        pytest.param(
            "index.js",
            "ctx.sessionProjections.stateOf(session, 'agentPreset')",
            "session.header.agentPreset",
            "switched",
            "routing.engine",
            "no factory is called",
            id="reads the header's preset",
        ),
        pytest.param(
            "index.js",
            "log('assistant/message', {",
            "void ({",
            "created",
            "log.valid",
            "[tool-call]",
            id="unadvertised",
        ),
        pytest.param(
            "index.js",
            "const engines = new Map()",
            "const engines = ctx.subprocess",
            "created",
            "boot.rows",
            'row stream-bridge (dsh-stream-bridge) did not start: Error: cannot get property "subprocess"',
            id="does not load",
        ),
        pytest.param(
            "dsh-e2e.yaml",
            "preset: outside-agent",
            "preset: outside",
            "created",
            "routing.engine",
            "the host has no preset 'outside', only ",
            id="another preset",
        ),
    ],
)
def test_other_faults_fail_with_their_cause(repository, run_cli, red, file, old, new, test, check, says):
    edit(repository / file, old, new)
    run = run_cli("run", "routing", "--", "-k", test, cwd=repository)
    assert (run.code, [entry.id for entry in run.problems]) == (1, [check]), run.output
    red(run.problems[0], says)


@pytest.mark.nightly
def test_what_the_bridge_never_claimed_is_inconclusive(repository, run_cli, red):
    run = run_cli("run", "bridge/test_endings.py", "bridge/test_presets.py", cwd=repository)
    assert run.code == 3, run.output
    timeout, second_engine, commands = run.problems
    red(timeout, "add timeout to `bridge.without`", verdict="inconclusive")
    red(second_engine, "add second-engine to `bridge.without`", verdict="inconclusive")
    red(commands, "add commands to `bridge.without`", verdict="inconclusive")
    assert {"turn.cancel", "turn.error_shown", "tools.mounted"} <= {entry.id for entry in run.report.checks if entry.ok}


@pytest.mark.nightly
def test_a_bridge_that_passes_on_no_servers_is_inconclusive(repository, run_cli, red):
    run = run_cli("run", "bridge/test_connectors.py", cwd=repository)
    assert run.code == 3, run.output
    store, none, filters = run.problems
    red(store, "add mcp to `bridge.without`", verdict="inconclusive")
    for problem in (none, filters):
        red(problem, "add mcp-filters to `bridge.without`", verdict="inconclusive")


@pytest.mark.nightly
def test_what_the_bridge_disclaims_is_left_out_and_noted(repository, run_cli):
    without = "  without: [second-engine, timeout, mcp, commands]\n"
    edit(repository / "dsh-e2e.yaml", "preset: outside-agent\n", f"preset: outside-agent\n{without}")
    run = run_cli("run", "bridge", "--", "-k", "not page and not what_acp_carries", cwd=repository)
    assert run.code == 0, run.output
    assert "not checked, as bridge.without lists them: second-engine, timeout, mcp, commands" in run.output
    assert len({entry.test for entry in run.report.checks}) == 4


@pytest.mark.nightly
def test_a_plugin_that_is_no_bridge_is_told_what_was_tested(tmp_path, run_cli):
    shutil.copytree(PLUGINS / "sound" / "word-count", tmp_path, dirs_exist_ok=True)
    (tmp_path / "dsh-e2e.yaml").write_text(f"plugin: .\n{PATIENT}", encoding="utf-8")
    run = run_cli("run", "routing", "--", "-k", "created")
    assert run.code == 0, run.output
    assert "tested the reference bridge, not your plugin" in run.output
