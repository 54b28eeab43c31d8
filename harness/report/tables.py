"""The tables of a report, as rows of text. The first row is the heading."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from packaging.version import InvalidVersion, Version

from harness.report import contributions, costs
from harness.report.model import WORST_FIRST, Cell, Entry, Report
from harness.report.variants import REPEAT_TAG, tagged, untagged

Table = list[list[str]]


def all_tables(report: Report) -> dict[str, Table]:
    return run_tables(report) | contributions.tables(report.contributions)


def run_tables(report: Report) -> dict[str, Table]:
    tables = _of_cells(report.cells) | costs.tables(report.costs)
    tables |= {"checks by version": by_version(report), "repeats": repeats(report)}
    return {name: rows for name, rows in tables.items() if len(rows) > 1}


def _of_cells(cells: Iterable[Cell]) -> dict[str, Table]:
    texts: dict[str, dict[tuple[str, str], set[str]]] = defaultdict(lambda: defaultdict(set))
    for cell in cells:
        texts[cell.table][cell.row, cell.column].add(cell.text)
    tables = {}
    for name, places in texts.items():
        rows, columns = (list(dict.fromkeys(names)) for names in zip(*places, strict=True))
        # Hosts or repeats may disagree about a cell, and none may hide another.
        body = [[row, *(" / ".join(sorted(places[row, column])) for column in columns)] for row in rows]
        tables[name] = [["", *columns], *body]
    return tables


def oldest_first(hosts: Iterable[str]) -> list[str]:
    def age(host: str) -> tuple[Version, str]:
        try:
            return Version(host.partition(" ")[0]), host
        except InvalidVersion:
            return Version("0"), host

    return sorted(set(filter(None, hosts)), key=age)


def by_version(report: Report) -> Table:
    hosts = oldest_first(entry.host_name for entry in report.checks)
    if len(hosts) < 2:
        return []
    states: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for entry in report.checks:
        states[entry.id, entry.host_name][entry.state] += 1
    ids = sorted({check for check, host in states if host})
    heading = ["", *(f"{host} (untested)" if host in report.untested else host for host in hosts)]
    return [heading, *([check, *(_worst(states[check, host]) for host in hosts)] for check in ids)]


def _worst(counts: Counter[str]) -> str:
    if not counts:
        return "-"
    state = min(counts, key=WORST_FIRST.index)
    share = f" {counts[state]} of {counts.total()}" if counts[state] < counts.total() else ""
    return ("FAIL" if state == "fail" else state) + share


def repeats(report: Report) -> Table:
    """For each check that failed in a repeated test: did it fail every time?"""
    ran: dict[tuple[str, str], set[str]] = defaultdict(set)
    failed: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    undecided: dict[tuple[str, str], set[str]] = defaultdict(set)
    for entry in report.checks:
        if number := tagged(entry.test, REPEAT_TAG):
            ran[_place(entry)].add(number)
            if entry.state == "fail":
                failed[*_place(entry), entry.id].add(number)
            elif entry.state == "inconclusive":
                undecided[_place(entry)].add(number)
    rows = [["", "check", "host", "test"]]
    for (test, host, check), numbers in sorted(failed.items()):
        # A repeat that could not be judged is no sign that the check can pass.
        judged = numbers | (ran[test, host] - undecided[test, host])
        kind = "flaky" if len(numbers) < len(judged) else "broken"
        rows.append([f"{kind}: failed {len(numbers)} of {len(judged)}", check, host, test])
    return rows


def _place(entry: Entry) -> tuple[str, str]:
    return untagged(entry.test), entry.host_name


def changes(report: Report) -> Table:
    rows = [[change.kind, change.check, change.host, change.test, change.detail] for change in report.changes]
    return [["", "check", "host", "test", "detail"], *rows] if rows else []


def changes_title(report: Report) -> str:
    return f"{'Changes' if report.changes else 'No change'} since the run of {report.compared_with}"
