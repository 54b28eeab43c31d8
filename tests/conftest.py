import json
import os
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from harness import Profile
from harness.checks.result import result_of
from harness.run.baseline import Baselines
from harness.run.plan import Plan
from harness.run.plan_run import PlanRun
from harness.steps.context import Context
from harness.system.errors import Halt
from harness.system.paths import PLUGINS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def declared_red(item):
    return {check for mark in item.iter_markers("turns_red") for check in mark.args}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    config.checks_turned_red = set().union(
        *(declared_red(each) for each in items if not each.get_closest_marker("nightly"))
    )
    # The costly files come first, so that no worker is left alone with one at the end.
    costs = Counter(item.path for item in items if item.get_closest_marker("thorough") or declared_red(item))
    items.sort(key=lambda item: -costs[item.path])
    for item in items:
        if declared_red(item) and "red" not in item.fixturenames:
            raise pytest.UsageError(f"{item.nodeid} is marked turns_red but does not use the `red` fixture")


@pytest.fixture
def red(request):
    """Assert that a result, a Halt or a report's entry did not pass, and why. Holds the test to its turns_red mark."""
    seen = set()

    def assert_red(result, says, *, blame=None, verdict="fail"):
        __tracebackhide__ = True
        result = result_of(result) if isinstance(result, Halt) else result
        assert result.verdict == verdict, result
        assert says in result.message, result
        assert blame in (None, result.blame), result
        seen.add(result.id)

    failures_before = request.session.testsfailed
    yield assert_red
    if request.session.testsfailed == failures_before:
        assert declared_red(request.node) <= seen, "the test did not see every check in its turns_red mark fail"


@dataclass
class Run:
    code: int
    output: str
    folder: Path

    @property
    def report(self):
        from harness.report.model import read_report

        return read_report(self.folder)

    @property
    def raw_report(self):
        return json.loads((self.folder / "report.json").read_bytes())

    @property
    def problems(self):
        return [entry for entry in self.report.checks if not entry.ok and not entry.known]


@pytest.fixture
def run_cli(tmp_path):
    """Run `dsh-e2e ARGUMENTS` as a user would, in tmp_path. The report is that of the newest run there."""

    def run(*arguments, cwd=tmp_path, env=None, timeout=600):
        done = subprocess.run(
            [sys.executable, "-P", "-m", "harness", *map(str, arguments)],
            cwd=cwd,
            env={name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")} | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=timeout,
        )
        assert "Traceback (most recent call last)" not in done.stdout, done.stdout
        assert "dsh-e2e itself failed" not in done.stdout, done.stdout
        assert "INTERNALERROR" not in done.stdout, done.stdout
        # Not `latest`, which the next run points elsewhere.
        found = (path for path in Path(cwd).glob("reports/*/report.json") if path.parent.name != "latest")
        reports = sorted(found, key=lambda path: path.stat().st_mtime)
        return Run(done.returncode, done.stdout, reports[-1].parent if reports else Path(cwd))

    return run


@pytest.fixture
def faulty():
    return lambda name: PLUGINS / "faulty" / name


@pytest.fixture
def write_plugin(tmp_path):
    """A stranger's plugin, in a folder whose name has a space and Chinese."""

    def write(sources=None, folder="我的 插件", **manifest):
        name = manifest.setdefault("name", "@stranger/plugin")
        defaults = {"version": "0.1.0", "type": "module", "main": "index.js", "dsh": {"bundle": {"patch": "./p.yml"}}}
        all_files = {
            "package.json": json.dumps(defaults | manifest),
            "p.yml": json.dumps([{"insert": [{"id": "stranger", "name": name}]}]),
            "index.js": "export function apply() {}\n",
        }
        for path, text in (all_files | (sources or {})).items():
            (file := tmp_path / folder / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        return tmp_path / folder

    return write


@pytest.fixture
def play_on(dsh_start):
    """Take stages on a host that is running, and give their results, with no control and outside our own report."""

    async def play(dsh, stages, *, plugin=None):
        plan = Plan(profile=dsh.profile, stages=stages, plugin=plugin)
        played = PlanRun(plan, Context(dsh, Baselines(dsh_start, dsh.case, Profile()), plugin and str(plugin)))
        dsh.planned = True
        for stage in stages:
            await played.take(stage)
        await played.context.close()
        return [finding.result for finding in played.findings]

    return play
