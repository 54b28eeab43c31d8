"""Join the reports of several shards or runs, with their evidence."""

import contextlib
import itertools
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from harness.report.evidence import stored_file
from harness.report.model import REPORT_NAME, Entry, Report, read_report, unfinished
from harness.system.errors import UsageError


def read_runs(paths: Sequence[Path]) -> dict[Path, Report]:
    """Each path is a run's folder, its report.json, or a folder of runs. A run counts once, however it is named."""
    runs: dict[Path, Report] = {}
    for path in paths:
        below = [] if (path / REPORT_NAME).exists() else sorted(path.glob(f"*/{REPORT_NAME}"))
        for file in below or [path / REPORT_NAME if path.is_dir() else path]:
            if (report := read_report(file)) not in runs.values():
                runs[file.resolve()] = report
    return runs


def merge(runs: dict[Path, Report], target: Path) -> Report:
    """Copy the runs' evidence to `target`, and give the report that lists it there."""
    if any(file.parent == target.resolve() for file in runs):
        raise UsageError(f"{target} holds one of the reports to merge. Give --report-dir another folder.")
    merged = Report(
        started=min(report.started for report in runs.values()),
        finished=max(report.finished for report in runs.values()),
    )
    taken: set[str] = set()
    for file, report in runs.items():
        moved = _copy_evidence(report, file.parent, target, taken)
        checks = [
            msgspec.structs.replace(entry, evidence=tuple(moved[name] for name in entry.evidence if name in moved))
            for entry in report.checks
        ]
        _copy_pictures(report, file.parent, target)
        merged.absorb(msgspec.structs.replace(report, checks=checks))
        if lost := {name for entry in report.checks for name in entry.evidence} - moved.keys():
            merged.notes.append(f"{len(lost)} evidence file(s) of {file.parent.name} were not found beside its report")
    merged.checks += _missing_shards(merged.shards)
    return merged


def _copy_evidence(report: Report, source: Path, target: Path, taken: set[str]) -> dict[str, str]:
    """Two runs of one test, say on two systems, have evidence folders of one name."""
    folders: dict[str, str] = {}
    moved = {}
    for name in dict.fromkeys(name for entry in report.checks for name in entry.evidence):
        if path := stored_file(source, name):
            top, _, rest = name.partition("/")
            if top not in folders:
                folders[top] = next(free for free in _names(top) if free not in taken)
                taken.add(folders[top])
            moved[name] = f"{folders[top]}/{rest}"
            try:
                (target / moved[name]).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target / moved[name])
            except OSError as error:
                remedy = "Free some space, or name another folder with --report-dir."
                raise UsageError(f"Cannot copy {path} to {target}: {error}. {remedy}") from None
    return moved


def _copy_pictures(report: Report, source: Path, target: Path) -> None:
    """Those of differences are named by their content. One that cannot be copied is left out of the page."""
    for name in (name for each in report.differences for example in each.examples for name in example.pictures):
        with contextlib.suppress(OSError):
            if path := stored_file(source, name):
                (target / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target / name)


def _names(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{number}" for number in itertools.count(2))


def _missing_shards(shards: list[str]) -> Iterator[Entry]:
    for total in sorted({int(shard.partition("/")[2]) for shard in shards}):
        if missing := [name for number in range(1, total + 1) if (name := f"{number}/{total}") not in shards]:
            yield unfinished(f"there is no report of shard {', '.join(missing)}", "run it, and merge again")
