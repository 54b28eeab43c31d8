"""`dsh-e2e run` and `setup`: bad usage, missing prerequisites, and the expected tool lists."""

import shlex
import socket
import sys

import pytest

from harness.drivers.host.expected_tools import OWN_FOLDER, ExpectedTools
from harness.drivers.ui import chromium


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "prests"], "The suites are: bridge,"),
        (["run", "presets", "--config", "absent.yaml"], "absent.yaml: cannot read it"),
        (["run", "presets", "--dsh", "./absent/dsh"], "absent"),
        (["run", "presets", "--", "-k", "nothing_has_this_name"], "No test was selected"),
        (["setup", "opencod"], "opencode2"),
        (["run", "x" * 300], "x" * 300),
        (["inspect", "~nobody-by-this-name/log"], "nobody-by-this-name"),
        (["check", "~nobody-by-this-name/plugin"], "nobody-by-this-name"),
        (["run", "presets", "--dsh", "~nobody-by-this-name/dsh"], "no such executable"),
        (["walk"], "invalid choice"),
    ],
)
def test_bad_usage_exits_2(run_cli, arguments, words):
    run = run_cli(*arguments)
    assert (run.code, words in run.output) == (2, True), run.output


@pytest.mark.turns_red("page.browser")
def test_no_browser_is_inconclusive(run_cli, tmp_path, red):
    (tmp_path / "test_it.py").write_text(
        "async def test_it(dsh_start): await (await dsh_start(boot=False)).page()", "utf-8"
    )
    env = {chromium.SETTING: str(tmp_path / "no browser")}
    run = run_cli("run", "test_it.py", env=env)
    assert run.code == 3
    red(run.problems[0], "playwright install chromium", verdict="inconclusive", blame="environment")

    setup = run_cli("setup", env=env)
    assert (setup.code, "MISSING  browser" in setup.output, "ok       host" in setup.output) == (3, True, True)


async def test_a_taken_debugging_port_is_left_alone(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as neighbour:
        monkeypatch.setattr(chromium, "USUAL_PORT", taken := neighbour.getsockname()[1])
        # As when the neighbour takes the port just after we looked.
        monkeypatch.setattr(chromium, "_is_free", lambda port: True)
        browser = chromium.Browser()
        try:
            await browser.connect()
        finally:
            await browser.close()
        assert browser.port != taken
        assert f"port {taken} is taken" in browser.notes[0]
        neighbour.setblocking(False)
        with pytest.raises(BlockingIOError):
            neighbour.accept()


@pytest.mark.turns_red("page.boots")
@pytest.mark.thorough
def test_the_host_as_shipped_has_no_page_and_the_failure_keeps_its_evidence(run_cli, red):
    run = run_cli("run", "ui/test_page.py", "--no-repairs", "--", "-k", "Read")
    (problem,) = run.problems
    red(problem, "Failed to load plugins", blame="host")
    assert (run.code, run.report.repairs) == (1, [])
    assert {"page-1.png", "trace-1.zip", "page.jsonl", "host.log"} <= {name.split("/")[-1] for name in problem.evidence}
    assert shlex.split(problem.again)[:4] == ["dsh-e2e", "run", problem.test, "--no-repairs"]


@pytest.mark.thorough
def test_expected_lists_are_updated_from_a_sound_run_only(run_cli, tmp_path):
    one = ("run", "presets/test_presets.py::test_tools[minimal]", "--update-expected")
    assert run_cli(*one, "--no-repairs").code == 1
    assert not (tmp_path / OWN_FOLDER).exists()

    assert run_cli(*one).code == 0
    (recorded,) = (tmp_path / OWN_FOLDER).rglob("*.txt")
    assert "working_directory" in recorded.read_text(encoding="utf-8").split()


def test_a_list_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / OWN_FOLDER / "9.9" / sys.platform / "minimal.txt"
    path.parent.mkdir(parents=True)
    path.write_bytes("\ufeffbash\r\n\r\n# why\r\n read \r\n".encode())
    assert ExpectedTools(tmp_path, "9.9", "minimal").read() == ["bash", "read"]
    assert ExpectedTools(tmp_path, "9.9", "ptc").read() is None
