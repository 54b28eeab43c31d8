"""The real 0.1.5rc1 beside the pinned host. Its wheel comes from pip's index the first time."""

from unittest.mock import AsyncMock

import pytest

from harness.drivers.host.builds import find_build
from harness.drivers.host.releases import install_npm_build
from harness.report.tables import all_tables
from harness.system.paths import PLUGINS

OLD, PINNED = "0.1.5rc1", "0.2.1rc2"
BOTH = ("--dsh", PINNED, "--dsh", OLD)


@pytest.fixture(autouse=True)
def _patience(tmp_path):
    (tmp_path / "dsh-e2e.yaml").write_text("timeouts: {boot: 400, turn: 240, page: 240}", encoding="utf-8")


@pytest.mark.turns_red("resume.upgrade")
@pytest.mark.thorough
def test_both_hosts_side_by_side_and_the_upgrade_between_them(run_cli, red):
    run = run_cli("run", "presets", "resume/test_upgrade.py", *BOTH, timeout=1500)

    assert run.code == 0, run.output
    table = all_tables(run.report)["checks by version"]
    assert table[0] == ["", OLD, PINNED]
    assert ["tools.offered", "pass", "pass"] in table
    assert ["resume.upgrade", "-", "known"] in table
    assert ["export.download", "-", "pass"] in table
    assert "checks by version" in run.output
    red(next(entry for entry in run.report.checks if entry.known), "worker.cjs", blame="host")
    assert {repair.host for repair in run.report.repairs} == {OLD, PINNED}


def test_the_upgrade_is_no_part_of_a_run_with_one_host(run_cli):
    listed = run_cli("run", "resume", "--", "--collect-only", "-q").output
    assert "test_resume.py" in listed
    assert "test_upgrade.py" not in listed
    assert "1 deselected" in listed


def test_a_misspelt_last_host_stops_the_run_at_once(run_cli):
    run = run_cli("run", "presets", "--dsh", PINNED, "--dsh", "newest")
    assert run.code == 2
    assert "--dsh newest" in run.output
    assert "passed" not in run.output


@pytest.mark.nightly
def test_the_basic_suites_pass_on_the_older_host(run_cli):
    run = run_cli("run", "mcp", "resume", "export", "ui", "--dsh", OLD, timeout=3000)
    assert run.code == 0, run.output


@pytest.mark.nightly
def test_check_uses_a_plugins_tool_on_the_older_host(run_cli):
    run = run_cli("check", PLUGINS / "sound" / "word-count", "--dsh", OLD, timeout=1500)

    assert run.code == 0, run.output
    assert [each.state for each in run.report.contributions if each.kind == "tool"] == ["ok"]


@pytest.mark.nightly
def test_the_table_shows_which_release_a_plugin_breaks_on(run_cli, tmp_path):
    """A plugin that throws costs the newer host one row, and keeps the older one from starting."""
    test = "async def test_boots(dsh):\n    await dsh.session()\n"
    (tmp_path / "test_mine.py").write_text(test, encoding="utf-8")

    run = run_cli("run", "test_mine.py", "--plugin", PLUGINS / "faulty" / "throws-in-apply", *BOTH, timeout=1500)

    assert all_tables(run.report)["checks by version"][1:] == [
        ["boot.ready", "FAIL", "-"],
        ["boot.rows", "-", "FAIL"],
    ]
    [on_old] = [entry for entry in run.problems if entry.id == "boot.ready"]
    assert "throws-in-apply" in on_old.message
    assert on_old.again.count("--dsh=") == 1
    assert f"--dsh={OLD}" in on_old.again


@pytest.mark.nightly
async def test_an_npm_build_is_installed_and_answers(monkeypatch):
    command = await install_npm_build("0.1.0-rc.8")
    # This much works on any Node.
    monkeypatch.setattr("harness.drivers.host.builds.require_recent_node", AsyncMock())
    build = await find_build("npm:0.1.0-rc.8")
    assert (build.name, build.command, build.tested, build.repairs) == ("0.1.0rc8 from npm", command, False, ())
