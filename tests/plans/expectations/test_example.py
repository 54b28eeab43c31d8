import shutil

import pytest

from harness.system import paths

FOR_A_BUSY_MACHINE = "\ntimeouts: {boot: 180, page: 120}\n"


@pytest.fixture
def example(tmp_path):
    folder = shutil.copytree(paths.SUITES.parent / "examples" / "settings-page", tmp_path / "设置 页")
    with (folder / "dsh-e2e.yaml").open("a", encoding="utf-8") as config:
        config.write(FOR_A_BUSY_MACHINE)
    return folder


@pytest.mark.nightly
def test_the_settings_page_example_passes(run_cli, example):
    run = run_cli("run", "test_settings_page.py", cwd=example)
    assert run.code == 0, run.output
    assert [entry.id for entry in run.report.checks] == ["page.shows", "turn.tool_result"]


@pytest.mark.nightly
def test_check_verifies_the_plugins_own_config(run_cli, example):
    run = run_cli("check", example)
    assert run.code == 0, run.output
    checked = {entry.id for entry in run.report.checks}
    assert {"tools.expected", "tools.schema_required", "host.route", "host.rpc", "page.legible"} <= checked


@pytest.mark.nightly
def test_check_fails_on_an_unmet_expectation(run_cli, example):
    config = "expect: {calls: [{tool: greet, arguments: {name: Ada}, contains: Goodbye}]}"
    (example / "dsh-e2e.yaml").write_text(config + FOR_A_BUSY_MACHINE, encoding="utf-8")
    run = run_cli("check", example, "--quick")
    assert run.code == 1, run.output
    assert [(entry.id, entry.blame) for entry in run.problems] == [("turn.tool_result", "plugin")]
    assert "greet returned 'Hello, Ada.'" in run.output
