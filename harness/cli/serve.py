"""dsh-e2e serve"""

import argparse
import asyncio
import contextlib
import signal
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

import msgspec

from harness.drivers.packages.pack import SOURCES, examine, locate
from harness.plans.config.settings import CONFIG_NAME, Settings, find_config, holds_plugin
from harness.plans.serve.plan import serve
from harness.plans.serve.step import Guest
from harness.report.folder import RunFolder, redacted
from harness.report.model import PAGE_NAME, Report, unfinished
from harness.report.terminal import printable, summary
from harness.run.case import OWN, Case
from harness.system import foreground, progress
from harness.system.errors import UsageError

# The last two come when a terminal is closed, and with Ctrl-Break on Windows.
SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "dsh-e2e serve [PLUGIN] [options] [-- COMMAND ...]"
    parser.epilog = "With a COMMAND, it exits with that command's code, or with 1 if the plugin threw meanwhile."
    add = parser.add_argument
    add("plugin", nargs="?", metavar="PLUGIN", help="a folder, git URL, tarball or npm spec (default: the config's)")
    add("--config", metavar="FILE", help="the config file (default: dsh-e2e.yaml, if there is one)")
    add("--dsh", metavar="VERSION|PATH", help="the host to start")
    add("--engine", metavar="NAME", help="the ACP engine that ${engine.command} starts")
    add("--no-repairs", action="store_true", help="run the host as shipped")
    add("--report-dir", metavar="DIR", help="write the report here, not to reports/<run>/")


def main(options: argparse.Namespace) -> int:
    settings, guest = _settings(options), Guest(foreground.resolved(options.rest) if options.rest else ())
    folder, case = RunFolder(Path(), options.report_dir), Case("serve")
    folder.create()
    case.report.started = _now()
    case.ran("dsh-e2e", metadata.version("dsh-e2e"))
    progress.sink = _plainly
    with asyncio.Runner() as runner:
        work = runner.get_loop().create_task(serve(settings, guest, case))
        with _stopping(guest, work):
            with contextlib.suppress(asyncio.CancelledError):
                runner.get_loop().run_until_complete(work)
            report = _conclude(case, guest, folder)
    return _exit_code(report, guest)


def _settings(options: argparse.Namespace) -> Settings:
    folders = [] if options.plugin is None else list(filter(None, [locate(options.plugin)]))
    config = Path(options.config) if options.config else find_config(*folders, Path())
    plugin = str(folders[0]) if folders else options.plugin or Settings(config_path=config).config.plugin
    if not (plugin := plugin or (holds_plugin(Path.cwd()) and str(Path.cwd()))):
        raise UsageError(f"No plugin was named, here or as `plugin` in {CONFIG_NAME}. {SOURCES}")
    examine(plugin)
    if options.engine:
        from harness.drivers.acp.recipe import choose

        choose(options.engine)
    hosts, engines = (tuple(filter(None, [given])) for given in (options.dsh, options.engine))
    return Settings(config_path=config, plugin=plugin, hosts=hosts, engines=engines, repairs=not options.no_repairs)


@contextlib.contextmanager
def _stopping(guest: Guest, work: "asyncio.Task[None]") -> Iterator[None]:
    """The first signal ends the run in order, which takes a few seconds at most. Later ones must not break that off."""

    def stop(number: int, frame: object) -> None:
        if not guest.stopped_by:
            guest.stopped_by = number
            if not guest.has_arrived:
                work.get_loop().call_soon_threadsafe(work.cancel)

    before = {number: signal.getsignal(number) for name in SIGNALS if (number := getattr(signal, name, None))}
    for number, handler in before.items():
        # Under nohup, a closed terminal is to end nothing.
        if number.name != "SIGHUP" or handler is not signal.SIG_IGN:
            signal.signal(number, stop)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _conclude(case: Case, guest: Guest, folder: RunFolder) -> Report:
    is_sound = all(entry.ok or entry.id == OWN for entry in case.report.checks)
    outcome = "The plugin threw nothing."
    if guest.stopped_by and (not guest.has_arrived or (guest.command and guest.code is None)):
        outcome = "The run was interrupted."
        case.report.checks.append(unfinished("the run was interrupted", "run it again"))
    evidence = case.keep_evidence(folder.path)
    case.report.checks = [
        msgspec.structs.replace(entry, plugin=case.plugin, evidence=evidence if not (entry.ok and at) else ())
        for at, entry in enumerate(case.report.checks)
    ]
    case.report.finished = _now()
    folder.write(report := msgspec.convert(redacted(case.report), Report))
    path = folder.path.relative_to(Path.cwd()) if folder.path.is_relative_to(Path.cwd()) else folder.path
    progress.show(f"{outcome} Report: {path / PAGE_NAME}" if is_sound else f"\n{summary(report, path)}")
    return report


def _exit_code(report: Report, guest: Guest) -> int:
    own = {entry.verdict for entry in report.checks if entry.id != OWN}
    return 1 if "fail" in own else guest.code or report.exit_code


def _plainly(text: str) -> None:
    """Standard output is the command's. The terminal may be gone by now."""
    with contextlib.suppress(OSError):
        print(printable(text), file=sys.stderr, flush=True)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
