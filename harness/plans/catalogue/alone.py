"""Run `dsh-e2e check` on one plugin of many, and make its report a part of the whole."""

import contextlib
import shutil
import sys
import time
from pathlib import Path

from msgspec.structs import replace

from harness.checks.result import inconclusive
from harness.plans.catalogue.confinement import run_confined
from harness.plans.catalogue.job import NO_CONFIG, Progress, stamp_of
from harness.plans.catalogue.listing import name_of
from harness.plans.config.settings import Settings, find_config
from harness.report.evidence import folder_name
from harness.report.folder import RunFolder
from harness.report.model import REPORT_NAME, Report, read_report
from harness.report.terminal import headline
from harness.run.case import Case
from harness.system import progress as terminal
from harness.system import scratch
from harness.system.errors import UsageError

RESUMED = "this run went on from one that was stopped, and has the results that it had reached"


async def check_alone(source: str, host: str | None, progress: Progress, case: Case, run_folder: Path) -> None:
    folder = run_folder / folder_name(f"{case.test} alone").removeprefix("catalogue-alone-")
    started = time.monotonic()
    try:
        config = config_for(source, progress.job.config)
        stamp = stamp_of(source, config, case.host)
    except (UsageError, OSError) as error:
        return _unfinished(case, source, f"it could not be checked: {error}")

    if report := _taken_over(progress.recall(case.test, stamp), folder):
        case.note(RESUMED)
    else:
        scratch.remove(folder)
        flags = [*progress.job.flags, f"--config={config}", f"--report-dir={folder}", *[f"--dsh={host}"] * bool(host)]
        # A git URL among many is searched for plugins only now, by its own check.
        flags += ["--alone"] if Path(source).is_absolute() else []
        done, limit = await run_confined([sys.executable, "-P", "-m", "harness", "check", source, *flags], progress.job)
        if limit or done.code == 2 or not (folder / REPORT_NAME).exists():
            ending = f"was ended, because {limit}" if limit else f"ended with code {done.code} and no result"
            if (folder / REPORT_NAME).exists():
                partial = read_report(folder)
                _adopt(
                    replace(partial, checks=[each for each in partial.checks if each.test]),
                    folder.name,
                    name_of(source),
                    case,
                )
            return _unfinished(case, source, f"its check {ending}:\n{done.output}")
        report = read_report(folder)
        if report.exit_code == 0:
            _drop_evidence(report, folder)
    # What made a check inconclusive, such as a lost network, may be why the run is stopped.
    if report.exit_code != 3:
        progress.remember(case.test, stamp, folder)
    _adopt(report, folder.name, name_of(source), case)
    terminal.show(f"{headline(report):12}  {name_of(source)} on dsh {case.host}, {time.monotonic() - started:.0f} s")
    return None


def config_for(source: str, given: str | None) -> Path:
    """The config of the folder in which we run is about one plugin, and would blame the others falsely."""
    if given:
        return Path(given)
    if own := find_config(Path(source)) if Path(source).is_absolute() else None:
        return own
    here = find_config(Path.cwd())
    return here if here and Settings(config_path=here).config.plugin == source else NO_CONFIG


def _taken_over(earlier: Path | None, folder: Path) -> Report | None:
    if earlier:
        with contextlib.suppress(OSError, UsageError):
            report = read_report(earlier)
            if earlier != folder:
                shutil.copytree(earlier, folder, dirs_exist_ok=True)
            moved = (f"{earlier.parent.name}/{earlier.name}", f"{folder.parent.name}/{folder.name}")
            return replace(
                report, checks=[replace(entry, again=entry.again.replace(*moved)) for entry in report.checks]
            )
    return None


def _drop_evidence(report: Report, folder: Path) -> None:
    """That of a pass takes megabytes."""
    for top in {name.partition("/")[0] for entry in report.checks for name in entry.evidence}:
        scratch.remove(folder / top)
    report.checks = [replace(entry, evidence=()) for entry in report.checks]
    RunFolder(folder.parent, folder.name).write(report)


def _unfinished(case: Case, source: str, cause: str) -> None:
    case.record(inconclusive(cause, "check it on its own with `dsh-e2e check`").named("scenario.finished"))
    terminal.show(f"{'Inconclusive':12}  {name_of(source)} on dsh {case.host}")


def _adopt(report: Report, folder: str, name: str, case: Case) -> None:
    """Its tables stay in its own report: their rows do not say whose they are."""
    checks = [
        replace(
            entry,
            test=case.test,
            host=case.host,
            evidence=tuple(f"{folder}/{file}" for file in entry.evidence),
            scenario=entry.scenario and f"{folder}/{entry.scenario}",
        )
        for entry in report.checks
    ]
    notes = [f"{name}: {note}" for note in report.notes if note not in case.report.notes]
    case.report.absorb(replace(report, checks=checks, notes=notes, cells=[], seconds={}))
