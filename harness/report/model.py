"""The contents of report.json. Users store these files, so fields are only ever added, and with a default."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from harness.checks.result import Result
from harness.errors import UsageError

SCHEMA = 1
REPORT_NAME = "report.json"


class Entry(Result, frozen=True, kw_only=True):
    """A result in its place. `evidence` lists files relative to the report; `again` is the command that reruns it."""

    test: str
    evidence: tuple[str, ...] = ()
    known: bool = False
    host: str = ""
    again: str = ""


class Cell(msgspec.Struct, frozen=True):
    """One cell of a named table, such as that of engines by capability."""

    table: str
    row: str
    column: str
    text: str


class RepairUsed(msgspec.Struct, frozen=True):
    host: str
    name: str
    reason: str


class Report(msgspec.Struct, kw_only=True):
    """`versions` maps a program to the versions of it that ran. Times are ISO 8601."""

    schema: int = SCHEMA
    started: str = ""
    finished: str = ""
    versions: dict[str, list[str]] = {}
    repairs: list[RepairUsed] = []
    notes: list[str] = []
    checks: list[Entry] = []
    cells: list[Cell] = []

    def absorb(self, other: "Report") -> None:
        for program, versions in other.versions.items():
            _add_new(self.versions.setdefault(program, []), versions)
        _add_new(self.repairs, other.repairs)
        _add_new(self.notes, other.notes)
        self.checks += other.checks
        self.cells += other.cells

    def count(self, verdict: str) -> int:
        return sum(entry.verdict == verdict and not entry.known for entry in self.checks)

    @property
    def exit_code(self) -> int:
        """A run that checked nothing has not passed."""
        return 1 if self.count("fail") else 3 if self.count("inconclusive") or not self.checks else 0

    def tables(self) -> dict[str, list[list[str]]]:
        """Each table as rows of text, the first being its heading."""
        tables = {}
        for name in dict.fromkeys(cell.table for cell in self.cells):
            texts = {(cell.row, cell.column): cell.text for cell in self.cells if cell.table == name}
            rows, columns = (list(dict.fromkeys(names)) for names in zip(*texts, strict=True))
            body = [[row, *(texts.get((row, column), "") for column in columns)] for row in rows]
            tables[name] = [["", *columns], *body]
        return tables


def _add_new(items: list, others: Iterable[object]) -> None:  # type: ignore[type-arg]
    items += [other for other in dict.fromkeys(others) if other not in items]


def read_report(path: Path) -> Report:
    """Read a report.json, or the one in a run's folder."""
    file = path / REPORT_NAME if path.is_dir() else path
    try:
        report = msgspec.json.decode(file.read_text(encoding="utf-8-sig"), type=Report)
    except (OSError, ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise UsageError(f"{file}: not a report that can be read: {error}. Give the folder of a run.") from None
    if report.schema > SCHEMA:
        raise UsageError(f"{file}: its schema {report.schema} is newer than this dsh-e2e. Upgrade dsh-e2e.")
    return report
