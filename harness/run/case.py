"""The results and the evidence of one test."""

import contextlib
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from harness.checks.result import Result, inconclusive
from harness.evidence.records import Defect
from harness.evidence.store import Store
from harness.report.coverage import LCOV_NAME
from harness.report.evidence import folder_name, keep_file, keep_lines
from harness.report.model import Cell, Entry, RepairUsed, Report
from harness.report.terminal import describe
from harness.run import defects
from harness.session_log import read_lines
from harness.system import cache
from harness.system.folders import unlimited

if TYPE_CHECKING:
    from harness.drivers.host.builds import Build
    from harness.drivers.rig import Rig

# The check that stands for a test's own asserts and errors.
OWN = "scenario.test"


class CheckFailed(AssertionError):
    """Ends a test at a result that is already recorded."""

    def __init__(self, result: Result) -> None:
        super().__init__(describe(result))
        self.result = result


class Case:
    def __init__(self, test: str) -> None:
        self.test = test
        self.started = time.time()
        self.report = Report()
        self.rigs: list[Rig] = []
        # Evidence that belongs to no rig, such as that of an engine driven directly.
        self.stores: list[Store] = []
        self.host = ""
        # The name of the package under test.
        self.plugin: str | None = None
        self._version = "0"

    @property
    def problems(self) -> list[Entry]:
        return [entry for entry in self.report.checks if not entry.ok and not entry.known]

    def record(
        self, result: Result, *, known: Defect | None = None, title: str = "", place: str = "", scenario: str = ""
    ) -> Entry:
        """Add a result and go on. If it is a problem, the test fails at its end."""
        is_known = False
        if known:
            if result.ok and known.race:
                self.note(f"a known race did not show in this run: {known.reason}")
            result, is_known = defects.compared(result, known, self._version)
        if result.verdict == "fail" and not is_known and (cause := cache.lack_of_space()):
            account = f"{cause}, which may explain this:\n{result.message}"
            result = inconclusive(account, cache.SPACE_REMEDY, "environment").named(result.id)
        facts = msgspec.structs.asdict(result.saying(place and f"at {place}"))
        entry = Entry(
            **facts,
            test=self.test,
            known=is_known,
            host=self.host,
            scenario=scenario,
            title=title,
        )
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
        self.report.ran(program, version)

    def uses(self, build: "Build") -> None:
        if not self.host:
            self.host, self._version = build.name, build.version
        self.ran("dsh", build.name)
        self.report.repairs += [RepairUsed(build.version, repair.name, repair.reason) for repair in build.repairs]
        if not build.tested:
            self.report.untested.append(build.name)
            self.note(f"dsh {build.name} is untested: dsh-e2e knows no defects of it")

    @property
    def bare(self) -> bool:
        """Whether nothing but the host's own code has run."""
        return bool(self.rigs) and all(rig.bare for rig in self.rigs) and not self.stores

    def keep_coverage(self, run_folder: Path) -> None:
        """All the plugins of a run share one file. A single write keeps those of different workers apart."""
        if self.rigs and (counts := self.rigs[0].store.folder / LCOV_NAME).exists():
            with contextlib.suppress(OSError):
                (run_folder / "coverage").mkdir(exist_ok=True)
                with (run_folder / "coverage" / LCOV_NAME).open("ab", buffering=0) as file:
                    file.write(counts.read_bytes())
                counts.unlink()

    def keep_evidence(self, run_folder: Path) -> tuple[str, ...]:
        run_folder = unlimited(run_folder)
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
