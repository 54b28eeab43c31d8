"""The results and the evidence of one test."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from harness.checks.result import Result, failed, inconclusive
from harness.evidence.records import Defect
from harness.evidence.store import Store
from harness.report.evidence import folder_name, keep_file, keep_lines
from harness.report.model import Cell, Entry, RepairUsed, Report
from harness.report.terminal import describe
from harness.session_log import read_lines
from harness.system import cache
from harness.system.errors import Halt, Unavailable

if TYPE_CHECKING:
    from harness.drivers.host.builds import Build
    from harness.run.dsh import Dsh


class CheckFailed(AssertionError):
    """Ends a test at a result that is already recorded."""

    def __init__(self, result: Result) -> None:
        super().__init__(describe(result))
        self.result = result


def result_of(halt: Halt) -> Result:
    verdict = "inconclusive" if isinstance(halt, Unavailable) else "fail"
    return Result(id=halt.check, verdict=verdict, message=str(halt), blame=halt.blame)  # type: ignore[arg-type]


class Case:
    def __init__(self, test: str) -> None:
        self.test = test
        self.report = Report()
        self.rigs: list[Dsh] = []
        # Evidence that belongs to no rig, such as that of an engine driven directly.
        self.stores: list[Store] = []
        self.host = ""

    @property
    def problems(self) -> list[Entry]:
        return [entry for entry in self.report.checks if not entry.ok and not entry.known]

    def record(self, result: Result, *, known: Defect | None = None) -> Entry:
        """Add a result and go on. If it is a problem, the test fails at its end."""
        is_known = False
        if known and result.ok:
            message = f"no longer reproduces: {known.reason}\nIf it is fixed, remove this build from the declaration."
            result = failed(message).named(result.id)
        elif known and result.verdict == "fail" and known.says in result.message:
            result, is_known = msgspec.structs.replace(result, message=f"{known.reason}\n{result.message}"), True
        if result.verdict == "fail" and not is_known and (cause := cache.lack_of_space()):
            account = f"{cause}, which may explain this:\n{result.message}"
            result = inconclusive(account, cache.SPACE_REMEDY, "environment").named(result.id)
        entry = Entry(**msgspec.structs.asdict(result), test=self.test, known=is_known, host=self.host)
        self.report.checks.append(entry)
        return entry

    def expect(self, result: Result, *, known: Defect | None = None) -> Entry:
        """Add a result, and end the test unless it passes or shows the known defect."""
        __tracebackhide__ = True
        entry = self.record(result, known=known)
        if not entry.ok and not entry.known:
            raise CheckFailed(entry)
        return entry

    def note(self, text: str) -> None:
        self.report.notes.append(text)

    def cell(self, table: str, row: str, column: str, text: str) -> None:
        self.report.cells.append(Cell(table, row, column, text))

    def ran(self, program: str, version: str) -> None:
        self.report.absorb(Report(versions={program: [version]}))

    def uses(self, build: "Build") -> None:
        self.host = self.host or build.name
        self.ran("dsh", build.name)
        self.report.repairs += [RepairUsed(build.version, repair.name, repair.reason) for repair in build.repairs]
        if not build.tested:
            self.report.untested.append(build.name)
            self.note(f"dsh {build.name} is untested: dsh-e2e knows no repairs or defects for it")

    def suspect(self) -> str:
        """Whom to blame for a failure that names nobody."""
        return "host" if self.rigs and all(rig.bare for rig in self.rigs) and not self.stores else "unknown"

    def keep_evidence(self, run_folder: Path) -> tuple[str, ...]:
        folder = run_folder / folder_name(self.test)
        shutil.rmtree(folder, ignore_errors=True)
        try:
            for store, target in zip([*(rig.store for rig in self.rigs), *self.stores], _places(folder), strict=False):
                for path in store.folder.rglob("*"):
                    if path.is_file() and path.stat().st_size:
                        keep_file(path, target / path.relative_to(store.folder))
            for rig, target in zip(self.rigs, _places(folder), strict=False):
                for session in rig.sessions:
                    if log := session.log_path:
                        keep_lines(read_lines(log), target / session.id / log.name.removesuffix(".zstd"))
        except OSError as error:
            self.note(f"some evidence could not be kept: {error}")
        return tuple(sorted(path.relative_to(run_folder).as_posix() for path in folder.rglob("*") if path.is_file()))


def _places(folder: Path) -> Iterator[Path]:
    yield folder
    yield from (folder / f"rig-{number}" for number in range(2, 1000))
