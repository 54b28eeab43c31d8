"""The results and the evidence of one test."""

import contextlib
import math
import shutil
import time
from collections import Counter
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


class RunObserver:
    """Is told how a plan goes while it runs."""

    def begins(self, title: str) -> None:
        pass

    def finds(self, result: Result) -> None:
        pass

    def is_first_with(self, result: Result) -> bool:
        """Whether this plan is the one to look into the failure, which others may have met too."""
        return True


class Case:
    """`folder` is where its evidence is going to be kept. A trial's case is `part_of` that of the check's opening."""

    def __init__(
        self, test: str, folder: Path | None = None, observer: RunObserver | None = None, part_of: "Case | None" = None
    ) -> None:
        self.test = test
        self.folder = folder
        self.observer = observer or RunObserver()
        self._part_of = part_of
        # The name of the trial that a rig served.
        self.labels: dict[Rig, str] = {}
        # The name of the trial that suspects a contribution, by its kind and name.
        self.suspected_by: dict[tuple[str, str], str] = {}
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

    @property
    def scenario_folder(self) -> Path:
        return (self._part_of or self).rigs[0].store.folder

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

    def keep_evidence(self, run_folder: Path, seconds: float = math.inf) -> tuple[str, ...]:
        """As much of it as can be copied in this time."""
        deadline = time.monotonic() + seconds
        run_folder = unlimited(run_folder)
        folder = run_folder / folder_name(self.test)
        # A Ctrl-C may come just after all was kept.
        if self.rigs or self.stores:
            shutil.rmtree(folder, ignore_errors=True)
        try:
            for store, target in zip(
                [*(rig.store for rig in self.rigs), *self.stores], self._places(folder), strict=False
            ):
                for path in store.folder.rglob("*"):
                    if path.is_file() and path.stat().st_size and time.monotonic() < deadline:
                        keep_file(path, target / path.relative_to(store.folder))
            for rig, target in zip(self.rigs, self._places(folder), strict=False):
                for session in rig.sessions:
                    if (log := session.log_path) and time.monotonic() < deadline:
                        keep_lines(read_lines(log), target / session.id / log.name.removesuffix(".zstd"))
        except OSError as error:
            self.note(f"some evidence could not be kept: {error}")
        return tuple(sorted(path.relative_to(run_folder).as_posix() for path in folder.rglob("*") if path.is_file()))

    def _places(self, folder: Path) -> Iterator[Path]:
        """The first host has the folder itself. Any other has one inside it, named for its trial or numbered."""
        yield folder
        counts = Counter({"rig": 1, self.labels.get(self.rigs[0], "rig") if self.rigs else "": 1})
        for label in (*(self.labels.get(rig, "rig") for rig in self.rigs[1:]), *["rig"] * len(self.stores)):
            counts[label] += 1
            yield folder / f"{label}-{counts[label]}".removesuffix("-1")
