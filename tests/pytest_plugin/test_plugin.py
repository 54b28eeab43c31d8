"""How tests become verdicts, reports and exit codes."""

import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from harness.report.model import read_report

HEAD = """
import pytest
from harness import Defect
from harness.checks.result import failed, inconclusive, passed
"""


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)

    def run_source(source, *arguments):
        pytester.makepyfile(test_it=HEAD + source)
        result = pytester.runpytest_subprocess("--dsh-report-dir=out", *arguments)
        report = pytester.path / "out" / "report.json"
        return result, json.loads(report.read_bytes())["checks"] if report.exists() else None

    return run_source


@pytest.mark.parametrize(
    ("body", "code", "verdict", "known"),
    [
        ("dsh_case.expect(passed('fine'))", 0, "pass", False),
        ("dsh_case.record(failed('broken'))", 1, "fail", False),
        ("dsh_case.expect(inconclusive('no browser', 'get one'))", 3, "inconclusive", False),
        ("dsh_case.expect(failed('the old bug'), known=Defect('old', 'old bug'))", 0, "fail", True),
        ("dsh_case.expect(failed('a new bug'), known=Defect('old', 'old bug'))", 1, "fail", False),
        ("dsh_case.expect(passed('fine'), known=Defect('old'))", 1, "fail", False),
        ("pytest.xfail('not yet')", 0, "fail", True),
        ("pytest.importorskip('no_such_module')", 3, "inconclusive", False),
    ],
)
def test_verdict_and_exit_code(run, body, code, verdict, known):
    result, (entry,) = run(f"def test_one(dsh_case): {body}")
    assert (result.ret, entry["verdict"], entry["known"]) == (code, verdict, known)
    assert {"id", "test", "verdict", "blame", "message", "evidence"} <= entry.keys()
    assert (entry["blame"] is None) == (verdict == "pass")


def test_a_failure_outranks_an_inconclusive_check_and_a_foreign_failure_counts(run):
    result, _ = run("def test_one(dsh_case): dsh_case.expect(inconclusive('a', 'b'))\ndef test_plain(): assert 1 == 2")
    assert result.ret == 1


@pytest.mark.thorough
def test_a_shared_host_is_replaced_once_it_has_many_sessions(run):
    source = """
from harness.run import pool
pool.MOST_SESSIONS = 2

@pytest.mark.parametrize("number", range(3))
async def test_one(dsh_bare, number):
    await dsh_bare.session("minimal")
    dsh_bare.expect(passed(dsh_bare.home.root.name))
"""
    result, entries = run(source)
    first, second, third = (entry["message"] for entry in entries)
    assert result.ret == 0
    assert first == second != third


def test_other_projects_get_no_report_and_no_heavy_import(pytester):
    heavy = "{'aiohttp', 'httpx', 'playwright', 'pydantic', 'msgspec', 'psutil', 'yaml'}"
    pytester.makepyfile(f"import sys\ndef test_plain(): assert {heavy} & set(sys.modules) == set()")
    assert pytester.runpytest_subprocess().ret == 0
    assert not (pytester.path / "reports").exists()


def test_workers_start_from_a_chinese_folder_under_a_chinese_code_page(pytester, monkeypatch):
    shutil.copytree(Path(find_spec("execnet").origin).parent, pytester.path / "张 三" / "execnet")
    monkeypatch.setenv("PYTHONPATH", str(pytester.path / "张 三"))
    monkeypatch.setenv("PYTHONIOENCODING", "gbk:surrogateescape")
    pytester.makepyfile("def test_plain(): pass")
    # pytester would read the output as UTF-8.
    done = subprocess.run([sys.executable, "-m", "pytest", "-n1"], cwd=pytester.path, capture_output=True, timeout=300)
    assert done.returncode == 0, done


def test_a_host_can_start_before_the_slow_imports(pytester):
    slow = "{'aiohttp', 'httpx', 'playwright', 'pydantic'}"
    script = f"import sys, harness.cli.run, harness.run.pool; sys.exit(' '.join({slow} & set(sys.modules)) or 0)"
    assert pytester.runpython_c(script).ret == 0


@pytest.mark.turns_red("scenario.test")
def test_evidence_is_kept_for_every_phase_without_secrets(pytester, run, red):
    source = """
@pytest.fixture
async def rig(dsh_start):
    return await dsh_start(boot=False)

@pytest.fixture
def noted(rig):
    rig.store.event(f"the key is {rig.model.key}")
    return rig

@pytest.fixture
def bad_setup(noted):
    raise RuntimeError(noted.model.key)

@pytest.fixture
def bad_teardown(noted):
    yield
    raise RuntimeError("late")

def test_setup(bad_setup): pass
def test_call(noted): assert noted.model.key == "other"
def test_teardown(bad_teardown): pass
"""
    options = ("-oasyncio_mode=auto", "-oasyncio_default_fixture_loop_scope=session")
    result, _ = run(source, *options)
    problems = [entry for entry in read_report(pytester.path / "out").checks if not entry.ok]
    for entry, words in zip(problems, ["in setup", "AssertionError", "in teardown"], strict=True):
        red(entry, words)
        assert entry.again == f"pytest {entry.test}"
        assert "the key is [redacted]" in (pytester.path / "out" / entry.evidence[0]).read_text(encoding="utf-8")
    assert result.ret == 1
    assert not any(b"sk-e2e-" in path.read_bytes() for path in (pytester.path / "out").rglob("*.*"))


def test_an_async_test_needs_no_asyncio_settings(run):
    result, (entry,) = run("async def test_one(dsh_start): assert (await dsh_start(boot=False)).home.dsh.is_dir()")
    assert (result.ret, entry["verdict"]) == (0, "pass")


def test_a_mistake_in_the_config_is_bad_input(pytester, run):
    pytester.makefile(".yaml", **{"dsh-e2e": "env: {}\nplugn: ."})
    result, _ = run("def test_one(dsh): pass")
    assert result.ret == 2
    result.stdout.fnmatch_lines(["*dsh-e2e.yaml:2:*Did you mean 'plugin'?*"])


@pytest.mark.thorough
def test_a_host_that_a_suite_starts_by_hand_must_run_the_plugin_too(run_cli, faulty):
    (problem,) = run_cli("run", "mcp", "--plugin", faulty("waits-for-service")).problems
    assert (problem.verdict, problem.blame) == ("fail", "plugin")
    assert "spellChecker" in problem.message
