"""dsh-e2e nightly"""

import argparse
import asyncio
from datetime import UTC, datetime
from pathlib import Path

from harness.cli.run import locate, suite_names
from harness.cli.shared import add_run_options, run_pytest
from harness.drivers.host.builds import wheel_version
from harness.report.compare import compare
from harness.report.folder import RunFolder, as_json, replace_file
from harness.report.model import REPORT_NAME, Entry, Report, read_report
from harness.report.terminal import comparison, describe, tally
from harness.system.errors import Unavailable, UsageError
from harness.system.redaction import redact

# Beside the runs, so that pruning and runs by hand leave it alone.
LAST_NIGHT = "last-nightly.json"
# The first stands behind a configured bridge in the suites that use only one. commandcode needs an account.
ENGINES = ["scripted", "dsh", "opencode", "opencode2", "omp", "qwen", "gemini"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "dsh-e2e nightly [SUITE or FILE ...] [options] [-- PYTEST ARGS]"
    parser.add_argument("targets", nargs="*", metavar="SUITE or FILE", help="default: all suites, hunt included")
    add_run_options(parser)
    parser.add_argument("--previous", type=Path, metavar="RUN", help="compare with this run, not with the last nightly")


def main(options: argparse.Namespace) -> int:
    targets = [locate(target) for target in options.targets or suite_names()]
    folder = RunFolder(Path(), options.report_dir)
    last_night = (folder.path if folder.given else folder.path.parent) / LAST_NIGHT
    previous, notes = _previous(options.previous, last_night)
    options.dsh, problems = (options.dsh, []) if options.dsh else asyncio.run(_pinned_and_latest())
    options.engine = options.engine or ENGINES
    options.report_dir = str(folder.path)

    folder.create()
    started = datetime.now(UTC).isoformat(timespec="seconds")
    code = run_pytest(targets, options, options.rest)
    if code not in (0, 1, 3):
        return code
    # A folder that is used every night may still hold the last report.
    if not (folder.path / REPORT_NAME).exists() or (report := read_report(folder.path)).started < started:
        raise UsageError("The run wrote no report. Select tests that use the dsh fixtures.")

    is_whole = all(entry.test for entry in report.checks)
    report.checks += problems
    report.notes += notes
    if previous:
        compare(report, previous)
    folder.write(report)
    if is_whole:
        _remember(report, last_night)
    print(*map(describe, problems), *notes, *([comparison(report)] if previous else []), tally(report), sep="\n")
    return code or report.exit_code


async def _pinned_and_latest() -> tuple[list[str], list[Entry]]:
    """They are often the same. Without an index, the pinned host is still worth a run."""
    versions, problems = [await wheel_version(None)], []
    try:
        versions.append(await wheel_version("latest"))
    except Unavailable as error:
        message = redact(str(error))
        problems.append(Entry(id=error.check, test="", verdict="inconclusive", blame=error.blame, message=message))
    return list(dict.fromkeys(filter(None, versions))), problems


def _previous(given: Path | None, last_night: Path) -> tuple[Report | None, list[str]]:
    if given:
        return read_report(given), []
    if not last_night.exists():
        return None, ["there is no earlier nightly run to compare with"]
    try:
        return read_report(last_night), []
    except UsageError:
        return None, [f"{LAST_NIGHT} could not be read, so nothing was compared. This run replaces it."]


def _remember(report: Report, last_night: Path) -> None:
    try:
        replace_file(last_night, as_json(report))
    except OSError as error:
        raise UsageError(
            f"Cannot write {last_night}: {error.strerror}. Free some space, or give --report-dir."
        ) from None
