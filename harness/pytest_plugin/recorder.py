"""Gather the tests' results into one report. Under xdist they arrive from the workers on pytest's own reports."""

import contextlib
import json
import os
import signal
import sys
import textwrap
import threading
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from types import FrameType
from typing import Any

import msgspec
import pytest

from harness.plans.config.settings import holds_plugin
from harness.pytest_plugin.naming import shown
from harness.pytest_plugin.options import settings_of
from harness.pytest_plugin.outcomes import conclude
from harness.pytest_plugin.quiet import QUIET, Quiet
from harness.report.annotations import annotations
from harness.report.check_summary import check_summary
from harness.report.folder import RunFolder, as_json, replace_file
from harness.report.live import LiveLines
from harness.report.model import Report, unfinished
from harness.report.terminal import summary
from harness.run.case import Case
from harness.system import progress, reaper
from harness.system.errors import UsageError

INTERRUPTED = "interrupted-test"
EVIDENCE_SECONDS = 3


class Recorder:
    def __init__(self, config: pytest.Config, folder: RunFolder) -> None:
        self.folder = folder
        self.report = Report(started=_now(), versions={"dsh-e2e": [metadata.version("dsh-e2e")]})
        self.report.shards += filter(None, [config.getoption("dsh_shard")])
        self.usage = ""
        self.interrupted = False
        self._config = config
        self._written = False
        # Under xdist only the workers set tests up, and the folder is ours to claim. They report what is wrong with it.
        with contextlib.suppress(UsageError):
            folder.create()
        self._quiet: Quiet | None = config.pluginmanager.get_plugin(QUIET)
        self._lines = LiveLines(self._write, is_terminal=bool(self._quiet and self._quiet.is_terminal))
        progress.sink, progress.live_sink = self._lines.show, self._lines.set
        progress.is_verbose = config.getoption("dsh_verbose")
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, _interrupt)
            # A background job inherits an ignored Ctrl-C, and asyncio would then not let a test end in order.
            if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
                signal.signal(signal.SIGINT, signal.default_int_handler)

    def absorb(self, part: Any) -> None:
        self.report.absorb(msgspec.convert(part, Report))

    def keep_interrupted(self, item: pytest.Item, case: Case) -> None:
        """In a file, as a worker can no longer send it."""
        reaper.release()
        part = conclude(item, case, self.folder.path, EVIDENCE_SECONDS)
        replace_file(self.folder.path / f"{INTERRUPTED}-{os.getpid()}.json", json.dumps(part))

    def finish(self, session: pytest.Session, other_failures: bool) -> None:
        self._lines.clear()
        for file in self.folder.path.glob(f"{INTERRUPTED}-*.json"):
            self.absorb(json.loads(file.read_bytes()))
            file.unlink()
        if self.usage:
            session.exitstatus = pytest.ExitCode.INTERRUPTED
            return
        if self.interrupted:
            self.report.checks.append(unfinished("the run was interrupted, so this report is partial", "run it again"))
        elif lost := self._lost_tests():
            cause = f"the results of these tests were lost when their worker crashed:\n{lost}"
            self.report.checks.append(unfinished(cause, "run them again without -n"))
        elif other_failures:
            self.report.notes.append("a test that uses no dsh fixture failed too. It is only in pytest's own output.")
        if holds_plugin(Path.cwd()) and not any(entry.plugin or not entry.ok for entry in self.report.checks):
            self.report.notes.append("THE PLUGIN IN THIS FOLDER WAS NOT TESTED. Add `plugin: .` to dsh-e2e.yaml")
        self.report.finished = _now()
        try:
            self.folder.write(self.report)
        except UsageError as error:
            self.usage, session.exitstatus = str(error), pytest.ExitCode.INTERRUPTED
        self._written = True
        if not self.usage and (self.interrupted or session.exitstatus in (0, 1)):
            session.exitstatus = 1 if other_failures else self.report.exit_code

    def summarize(self, terminal: pytest.TerminalReporter) -> None:
        if self._quiet:
            self._quiet.has_report = self._written or bool(self.usage)
        terminal.section("dsh-e2e")
        if self._written:
            # Under --watch, only the line that ends a round starts with a verdict.
            self._lines.show(textwrap.indent(self._summary(), "  " if self._config.getoption("dsh_round") else ""))
        if self._written and os.environ.get("GITHUB_ACTIONS") and (root := os.environ.get("GITHUB_WORKSPACE")):
            plugin = Path(settings_of(self._config).under_test or ".").resolve()
            for line in annotations(self.report, Path(root).resolve(), plugin):
                self._write(f"{line}\n")
        if self.usage:
            self._lines.show(f"error: {self.usage}")
        if self._written and self._config.getoption("dsh_json"):
            sys.stdout.write(as_json(self.report))

    def _summary(self) -> str:
        folder, plugins = shown(self.folder.path), {entry.plugin for entry in self.report.checks} - {None}
        is_one_check = self._quiet and len(plugins) <= 1 and not any(entry.known for entry in self.report.checks)
        has_trials = any(entry.trial for entry in self.report.checks) and not self._config.getoption("dsh_job", None)
        return check_summary(self.report, folder) if is_one_check and has_trials else summary(self.report, folder)

    def _lost_tests(self) -> str:
        terminal = self._config.pluginmanager.get_plugin("terminalreporter")
        failures = terminal.stats.get("failed", []) if terminal else []
        # That is the phase which xdist gives to a crash.
        return "\n".join(report.nodeid for report in failures if report.when == "???")

    def _write(self, text: str) -> None:
        plugins = self._config.pluginmanager
        capture, terminal = plugins.get_plugin("capturemanager"), plugins.get_plugin("terminalreporter")
        with capture.global_and_fixture_disabled() if capture else contextlib.nullcontext():
            if terminal and not (self._quiet or hasattr(self._config, "workerinput")):
                terminal.write(("\n" if terminal._tw.width_of_current_line else "") + text, flush=True)
            else:
                stream = sys.stdout if self._quiet and not self._config.getoption("dsh_json") else sys.stderr
                print(text, end="", file=stream, flush=True)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Treat SIGTERM as Ctrl-C, through asyncio's handler while a test runs."""
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(number, frame)
