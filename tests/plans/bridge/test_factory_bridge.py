"""The suites pass a sound bridge of the other design too."""

import pytest

from harness.system.paths import PLUGINS

CONFIG = PLUGINS / "factory-bridge" / "dsh-e2e.yaml"


@pytest.mark.nightly
def test_it_passes_and_what_it_does_not_advertise_is_absent(run_cli):
    run = run_cli("run", "routing", "bridge", "--config", CONFIG)
    assert run.code == 0, run.output
    assert {cell.row: cell.text for cell in run.report.cells if cell.text != "yes"} == dict.fromkeys(
        ("fs", "terminal"), "absent"
    )


@pytest.mark.nightly
def test_a_full_check_routes_its_sessions(run_cli):
    run = run_cli("check", CONFIG.parent, "--config", CONFIG)
    assert run.code == 0, run.output
    assert {"routing.engine", "resume.engine", "resume.replay"} <= {entry.id for entry in run.report.checks}
