"""The contents of report.json. Users store these files, so fields are only ever added, and with a default."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec

from harness.checks.result import Result
from harness.evidence.behaviour import Difference
from harness.report.contributions import Contribution, most_telling
from harness.report.costs import CostFigure
from harness.report.coverage import Coverage
from harness.report.variants import HOST_TAG, tagged
from harness.system.errors import UsageError
from harness.system.files import read_text

SCHEMA = 1
LARGEST_REPORT = 256 << 20
REPORT_NAME = "report.json"
PAGE_NAME = "report.html"
WORST_FIRST = ("fail", "inconclusive", "known", "pass")


class Entry(Result, frozen=True, kw_only=True):
    """A result in its place. `evidence` lists files relative to the report; `again` is the command that reruns it.

    `plugin` names the package under test. `scenario` is the file, among the evidence, that repeats a failure.
    `title` is that of the scenario, or of the stage of a plan. `trial` is the one of `check` that gave it.
    """

    test: str
    evidence: tuple[str, ...] = ()
    known: bool = False
    host: str = ""
    again: str = ""
    plugin: str | None = None
    scenario: str = ""
    title: str = ""
    trial: str = ""

    @property
    def state(self) -> str:
        """The verdict, or `known` for a known defect."""
        return "known" if self.known else self.verdict

    @property
    def host_name(self) -> str:
        """A host that could not be installed has no version, only the name that it was asked for by."""
        return self.host or tagged(self.test, HOST_TAG)


class Finding(NamedTuple):
    """`also_in` names the other tests that met the same cause."""

    entry: Entry
    also_in: list[str]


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


class Change(msgspec.Struct, frozen=True):
    """A difference from the previous run, such as `newly failing`."""

    kind: str
    check: str
    test: str
    host: str
    detail: str = ""


class TrialRun(msgspec.Struct, frozen=True, kw_only=True):
    """One trial of `check`. It is `idle` if it had nothing to look at, and `summary` then says why.

    `entered` counts, for each of the plugin's source files, the functions that ran in it.
    """

    name: str
    plugin: str = ""
    host: str = ""
    state: Literal["pass", "fail", "inconclusive", "idle"]
    summary: str = ""
    seconds: float = 0
    entered: dict[str, int] = {}


class Comparison(msgspec.Struct, kw_only=True):
    """Of a plugin on `host` with what `against` names: an old version, or the same one on `old_host`.

    `calls` and `screens` count what both sides were seen on. `failures` name the parts that could not be played, and
    `gaps` the lesser things that were not compared.
    """

    plugin: str
    host: str
    against: str
    old_host: str = ""
    calls: int = 0
    screens: int = 0
    failures: list[str] = []
    gaps: list[str] = []
    of_bare_hosts: list[Difference] = []

    @property
    def place(self) -> tuple[str, str, str]:
        return self.plugin, self.host, self.against


class Report(msgspec.Struct, kw_only=True):
    """`versions` maps a program to the versions of it that ran. Times are ISO 8601.

    `untested` names hosts, `shards` holds K/N for each shard in the report, and `compared_with` is the start of the
    run that `changes` refers to. `seconds` holds how long each test took. Only `doctor` counts `host_starts`.
    """

    schema: int = SCHEMA
    started: str = ""
    finished: str = ""
    versions: dict[str, list[str]] = {}
    repairs: list[RepairUsed] = []
    notes: list[str] = []
    checks: list[Entry] = []
    cells: list[Cell] = []
    contributions: list[Contribution] = []
    untested: list[str] = []
    shards: list[Annotated[str, msgspec.Meta(pattern=r"^[0-9]{1,3}/[0-9]{1,3}$")]] = []
    compared_with: str = ""
    changes: list[Change] = []
    seconds: dict[str, float] = {}
    coverage: list[Coverage] = []
    trials: list[TrialRun] = []
    comparisons: list[Comparison] = []
    differences: list[Difference] = []
    host_starts: int = 0
    costs: list[CostFigure] = []

    def absorb(self, other: "Report") -> None:
        for program, versions in other.versions.items():
            _add_new(self.versions.setdefault(program, []), versions)
        _add_new(self.repairs, other.repairs)
        _add_new(self.notes, other.notes)
        _add_new(self.untested, other.untested)
        _add_new(self.shards, other.shards)
        self.checks += other.checks
        self.cells += other.cells
        self.coverage += other.coverage
        self.trials += other.trials
        # A repeat of a test makes the same comparison again.
        made = {each.place for each in self.comparisons}
        self.comparisons += [each for each in other.comparisons if each.place not in made]
        self.differences += [each for each in other.differences if each.place not in made]
        self.costs += other.costs
        self.contributions = most_telling([*self.contributions, *other.contributions])
        self.seconds |= other.seconds

    def ran(self, program: str, version: str) -> None:
        _add_new(self.versions.setdefault(program, []), [version])

    def count(self, verdict: str) -> int:
        return sum(entry.verdict == verdict and not entry.known for entry in self.checks)

    @property
    def exit_code(self) -> int:
        """A run that checked nothing has not passed."""
        return 1 if self.count("fail") else 3 if self.count("inconclusive") or not self.checks else 0

    def findings(self) -> list[Finding]:
        """What did not pass, worst first, with one finding for each cause on each host."""
        causes: dict[object, list[Entry]] = {}
        for number, entry in enumerate(sorted(self.checks, key=lambda entry: WORST_FIRST.index(entry.state))):
            if not entry.ok:
                causes.setdefault((entry.cause or number, entry.plugin, entry.host, entry.state), []).append(entry)
        return [
            Finding(first, list(dict.fromkeys(entry.test for entry in rest if entry.test != first.test)))
            for first, *rest in causes.values()
        ]

    def problems(self) -> dict[str, list[Finding]]:
        """The findings by the test that met each first: first the tests that failed, last those with a known defect."""
        tests: dict[str, list[Finding]] = {}
        for finding in self.findings():
            tests.setdefault(finding.entry.test, []).append(finding)
        return tests


def unfinished(cause: str, remedy: str) -> Entry:
    """Stands for tests that should be in the report and are not."""
    message = f"{cause}\nRemedy: {remedy}"
    return Entry(id="scenario.finished", test="", verdict="inconclusive", blame="environment", message=message)


def _add_new(items: list, others: Iterable[object]) -> None:  # type: ignore[type-arg]
    items += [other for other in dict.fromkeys(others) if other not in items]


class _Stamp(msgspec.Struct):
    """Every field of a report has a default, so without this any JSON object would pass for one."""

    schema: int
    checks: msgspec.Raw


def read_report(path: Path) -> Report:
    """Read a report.json, or the one in a run's folder."""
    file = path / REPORT_NAME if path.is_dir() else path
    if not file.exists():
        raise UsageError(f"{file}: not a report, as there is no such file. Give the folder of a run.")
    try:
        text = read_text(file, LARGEST_REPORT)
        schema = msgspec.json.decode(text, type=_Stamp).schema
        if schema > SCHEMA:
            raise UsageError(f"{file}: its schema {schema} is newer than this dsh-e2e. Upgrade dsh-e2e.")
        return msgspec.json.decode(text, type=Report)
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise UsageError(f"{file}: not a report that can be read: {error}. Give the folder of a run.") from None
