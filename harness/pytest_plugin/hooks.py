"""The hooks that turn tests into a report. They do nothing, and import nothing, until a test uses our fixtures."""

import contextlib
import inspect
import os
import sys
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

from harness.pytest_plugin.options import CASE, case_of, is_ours, settings_of
from harness.system.paths import new_report_path

if TYPE_CHECKING:
    from harness.pytest_plugin.recorder import Recorder
    from harness.report.folder import RunFolder


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "e2e: runs against the real DSH")
    config.pluginmanager.register(Hooks(config), "dsh-e2e-hooks")


class Hooks:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._recorder: Recorder | None = None
        self._folder: RunFolder | None = None
        self._session: pytest.Session | None = None
        self._other_failures = False
        self._has_workers = False
        self._from_controller: dict[str, str] = getattr(config, "workerinput", {})
        self._given = self._from_controller.get("dsh_folder") or config.getoption("dsh_report_dir")
        self._path = new_report_path(config.invocation_params.dir, self._given)

    @property
    def folder(self) -> "RunFolder":
        if self._folder is None:
            from harness.report.folder import RunFolder

            self._folder = RunFolder(self._config.invocation_params.dir, self._given, self._path)
        return self._folder

    @property
    def recorder(self) -> "Recorder":
        if self._recorder is None:
            from harness.pytest_plugin.recorder import Recorder

            self._recorder = Recorder(self._config, self.folder)
        return self._recorder

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self) -> None:
        """A worker is sent xdist's folder in UTF-8. On Windows it would read that by the code page, and die."""
        if not str(sys.modules["execnet"].__file__).isascii():
            os.environ["PYTHONIOENCODING"] = "utf-8"

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["dsh_folder"] = str(self._path)
        node.workerinput["dsh_controller"] = str(os.getpid())
        self._has_workers = True

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, obj: object) -> None:
        """Shared hosts live in the session's event loop, whatever the project's own asyncio settings are."""
        if inspect.iscoroutinefunction(obj) and any(
            name.startswith("dsh") for name in inspect.signature(obj).parameters
        ):
            pytest.mark.asyncio(loop_scope="session")(obj)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        """pytest reports nothing of a test that was interrupted, and a check may have run for minutes by then."""
        try:
            return (yield)
        except KeyboardInterrupt:
            if self._recorder and CASE in item.stash:
                self._recorder.keep_interrupted(item, item.stash[CASE])
            raise

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if is_ours(item):
            from harness.report.evidence import folder_name

            if controller := self._from_controller.get("dsh_controller"):
                from harness.system import reaper

                reaper.follow(int(controller))
            # Its time starts here.
            case_of(item).folder = self.folder.path / folder_name(case_of(item).test)
            self.recorder.folder.create()
            _ = settings_of(self._config).subject  # A mistake in the config shows before any host starts.

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        __tracebackhide__ = True
        yield
        if is_ours(item):
            from harness.pytest_plugin.outcomes import finish_call

            finish_call(case_of(item))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if is_ours(item):
            from harness.pytest_plugin.outcomes import conclude, judge

            judge(item, case_of(item), call, report)
            is_last = call.when == "teardown"
            report.dsh_part = conclude(item, case_of(item), self.folder.path) if is_last else {}  # type: ignore[attr-defined]
            if is_last:
                del item.stash[CASE]
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not hasattr(report, "dsh_part"):
            self._other_failures |= report.failed
            return
        self.recorder.absorb(report.dsh_part)
        if (usage := getattr(report, "dsh_usage", "")) and self._session:
            self.recorder.usage = usage
            self._session.shouldfail = "bad usage or input"

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._other_failures |= report.failed

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        return ("inconclusive", "?", "INCONCLUSIVE") if getattr(report, "dsh_inconclusive", False) else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        """First, because pytest's own hook formats a traceback, which takes seconds on a busy machine."""
        if self._recorder and excinfo.type is KeyboardInterrupt:
            from harness.system import reaper

            self._recorder.interrupted = True
            reaper.release()
            if self._has_workers:
                _interrupt_workers()

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._recorder and not self._from_controller:
            self._recorder.finish(session, self._other_failures)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        yield
        if self._recorder:
            self._recorder.summarize(terminalreporter)


def _interrupt_workers() -> None:
    """A signal to the controller alone would leave their hosts running until the tests end."""
    import psutil

    for worker in psutil.Process().children():
        with contextlib.suppress(psutil.Error):
            worker.terminate()
