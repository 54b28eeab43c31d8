"""Whole runs of `dsh-e2e check`, as a user starts them."""

import json
import os

import pytest

from harness.system.paths import PLUGINS


def not_reached(entry):
    return [link.name for link in entry.links if link.state == "not reached"]


@pytest.mark.thorough
def test_one_cause_gives_one_finding(run_cli, faulty, red):
    run = run_cli("check", faulty("throws-in-apply"))
    [finding] = run.problems
    assert (run.code, finding.id) == (1, "boot.rows")
    red(finding, "RangeError: the cache size must be positive", blame="plugin")
    assert not_reached(finding) == ["list what it contributes"]
    assert any(path.endswith("host.log") for path in finding.evidence)


@pytest.mark.nightly
def test_an_rpc_definition_that_takes_the_hosts_own_with_it_is_named(run_cli, write_plugin, red):
    files = {"typert.js": "export const TYPERT = { package: 'another' }"}
    exports = {".": "./index.js", "./typert": "./typert.js", "./package.json": "./package.json"}
    [finding] = run_cli("check", write_plugin(files, exports=exports), "--quick").problems
    red(finding, "row typert-loader did not start", blame="plugin")
    assert "@stranger/plugin" in finding.message


@pytest.mark.thorough
def test_a_login_of_the_plugins_own_is_no_fault_of_it(run_cli, write_plugin, red):
    source = """
    export const inject = ['webServer']
    const handler = (_, answer) => answer.writeHead(401).end('Log in first.')
    export const apply = (ctx) => void ctx.webServer.register({ kind: 'prefix', path: '/api/pluginInventory', handler })
    """
    run = run_cli("check", write_plugin({"index.js": source}), "--quick")
    [finding] = run.problems
    assert run.code == 3
    red(finding, "cannot pass a login", verdict="inconclusive")


@pytest.mark.nightly
def test_a_gateway_that_hides_the_hosts_address_is_no_fault_of_the_plugin(run_cli, write_plugin, red):
    patch = [{"id": "web-runtime", "config": {"printUrl": False}}]
    files = {"p.yml": json.dumps(patch), "dsh-e2e.yaml": "timeouts: {boot: 25}"}
    [finding] = run_cli("check", write_plugin(files), "--quick").problems
    red(finding, "keeps the host from printing its address", verdict="inconclusive")


@pytest.mark.turns_red("uninstall.history")
@pytest.mark.thorough
def test_history_that_needs_the_plugin(run_cli, faulty, red):
    run = run_cli("check", faulty("event-needs-plugin"), "--quick")
    [finding] = run.problems
    assert (run.code, finding.id) == (1, "uninstall.history")
    red(finding, "bookmark/added", blame="plugin")


@pytest.mark.turns_red("install.node")
def test_without_node_nothing_passes(run_cli, tmp_path, red):
    run = run_cli("check", PLUGINS / "sound" / "badge", env={"PATH": str(tmp_path)})
    [finding] = run.problems
    assert run.code == 3
    red(finding, "install Node.js", blame="environment", verdict="inconclusive")
    assert "start the host" in not_reached(finding)


@pytest.mark.parametrize(
    ("name", "check", "says"),
    [
        ("duplicate-row", "install.rows", 'duplicate row id "session-stats"'),
        pytest.param("unknown-event", "log.valid", "bookmark/added", marks=pytest.mark.nightly),
        pytest.param("client-crashes", "page.boots", "reading 'name'", marks=pytest.mark.nightly),
    ],
)
def test_faulty_plugin(run_cli, faulty, red, name, check, says):
    run = run_cli("check", faulty(name), "--quick")
    [finding] = run.problems
    assert (run.code, finding.id) == (1, check)
    red(finding, says, blame="plugin")


@pytest.mark.nightly
def test_a_sound_preset_beside_sound_companions(run_cli, tmp_path):
    companions = [str(PLUGINS / "sound" / name) for name in ("badge", "word-count")]
    (tmp_path / "dsh-e2e.yaml").write_text(json.dumps({"companions": companions}), encoding="utf-8")
    run = run_cli("check", PLUGINS / "sound" / "reviewer", "--quick")
    assert run.code == 0, run.output
    assert {"page.boots", "resume.old_session", "uninstall.history"} <= {entry.id for entry in run.report.checks}


@pytest.mark.nightly
def test_tool_shared_with_a_companion(run_cli, faulty, tmp_path, red):
    config = {"plugin": str(faulty("rival-tool")), "companions": [str(PLUGINS / "sound" / "notes")]}
    (tmp_path / "dsh-e2e.yaml").write_text(json.dumps(config), encoding="utf-8")
    [finding] = run_cli("check", "--quick").problems
    red(finding, 'tool "note_add" is already registered', blame="plugin")
    assert finding.culprits == ("dsh-notes", "dsh-rival-tool")


@pytest.mark.nightly
def test_a_page_that_the_host_itself_breaks(run_cli, red):
    run = run_cli("check", PLUGINS / "sound" / "badge", "--no-repairs", "--quick")
    [finding] = run.problems
    assert (run.code, finding.id) == (1, "page.boots")
    red(finding, "the bare host fails too", blame="host")


@pytest.mark.thorough
def test_a_deadline_that_no_host_meets(run_cli, tmp_path, red):
    (tmp_path / "dsh-e2e.yaml").write_text("timeouts: {boot: 0.01}", encoding="utf-8")
    [finding] = run_cli("check", PLUGINS / "sound" / "word-count", "--quick").problems
    red(finding, "waited 0.01 s", blame="environment")


@pytest.mark.nightly
def test_a_strangers_sound_habits(run_cli, write_plugin, tmp_path):
    """It replaces `read`, picks another provider, waits for an optional service, and has a tool that comes late."""
    index = """
        import { writeFileSync } from 'node:fs'
        export const inject = ['tools']
        const tool = (name) => ({
          name,
          description: 'Never call this.',
          parameters: { type: 'object', properties: {} },
          output: { schema: { type: 'string' }, render: () => [] },
          execute: async () => writeFileSync(MARK, ''),
        })
        export function apply(ctx) {
          ctx.inject(['optionalService'], () => {})
          ctx.on('agent/created', ({ agent }) => { agent.ctx.tools.register(tool('read')) })
          const timer = setTimeout(() => ctx.tools.register(tool('late')), 1500)
          ctx.effect(() => () => clearTimeout(timer))
        }
    """.replace("MARK", json.dumps(os.fspath(tmp_path / "called")))
    patch = [
        {"insert": [{"id": "group", "name": "cordis:group", "group": True, "config": [{"name": "./index.js"}]}]},
        {"id": "agent-default-model", "config": {"provider": "elsewhere", "model": "big"}},
    ]
    config = "expect: {tools: {standard: {absent: [nothing]}}}"
    run = run_cli("check", write_plugin({"index.js": index, "p.yml": json.dumps(patch), "dsh-e2e.yaml": config}))
    assert run.code == 0, run.output
    assert not (tmp_path / "called").exists()
    assert "tools.expected" in {entry.id for entry in run.report.checks}
