"""What changed between two runs."""

from collections import defaultdict
from collections.abc import Iterator

from harness.report.model import WORST_FIRST, Change, Entry, Report
from harness.report.tables import oldest_first
from harness.report.terminal import first_line
from harness.report.variants import untagged

KINDS = ("newly failing", "newly inconclusive", "tools changed", "fixed", "no longer run")
# The checks that hold a preset's tools. Others may hold names that are new in each run.
TOOL_LISTS = ("tools.offered", "tools.expected", "tools.mounted")

# Test -> check id -> its entries.
Tests = dict[str, dict[str, list[Entry]]]


def compare(report: Report, previous: Report) -> None:
    """Fill in the report's changes. A host that is new tonight is held against the newest one of the previous run."""
    before, after = _by_host(previous), _by_host(report)
    newest = ["", *oldest_first(before)][-1]
    changes: list[Change] = []
    for host, tests in after.items():
        then = host if host in before or not host else newest
        changes += _changes(before.get(then, {}), tests, host, f" on {then}" if then != host and then else "")
    # A failure that merely stopped being looked for must not go unmentioned.
    for host in before.keys() - after.keys() - {newest}:
        changes += _changes(before[host], {}, host, "")
    report.compared_with = previous.started or "an unknown time"
    report.changes = sorted(changes, key=lambda change: (KINDS.index(change.kind), change.test, change.host))


def _by_host(report: Report) -> dict[str, Tests]:
    hosts: dict[str, Tests] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for entry in report.checks:
        if entry.test:
            hosts[entry.host_name][untagged(entry.test)][entry.id].append(entry)
    return dict(hosts)


def _changes(before: Tests, after: Tests, host: str, where: str) -> Iterator[Change]:
    for test, checks in after.items():
        old = before.get(test, {})
        for check, entries in checks.items():
            now, was = _worst(entries), _worst(old[check]).state if check in old else None
            if now.state == "fail" and was != "fail":
                yield Change("newly failing", check, test, host, f"{_was(was, old)}{where}; now {first_line(now)}")
            elif now.state == "inconclusive" and was != "inconclusive":
                yield Change("newly inconclusive", check, test, host, f"{_was(was, old)}{where}; now {first_line(now)}")
            elif now.ok and was in ("fail", "known"):
                yield Change("fixed", check, test, host, f"{_was(was, old)}{where}")
            if check in TOOL_LISTS and (difference := _tool_difference(old.get(check, []), entries)):
                yield Change("tools changed", check, test, host, difference + (where and f", against those{where}"))
    for test, old in before.items():
        checks = after.get(test, {})
        for check in sorted(old.keys() - checks.keys()):
            if _worst(old[check]).state != "fail":
                continue
            if not checks:
                yield Change("no longer run", check, test, host, f"failed{where}")
            # Some checks, such as a deadline, are in a report only when they fail.
            elif all(entry.ok or entry.known for entries in checks.values() for entry in entries):
                yield Change("fixed", check, test, host, f"failed{where}")


def _worst(entries: list[Entry]) -> Entry:
    return min(entries, key=lambda entry: WORST_FIRST.index(entry.state))


def _was(state: str | None, old: dict[str, list[Entry]]) -> str:
    words = {"pass": "passed", "fail": "failed", "inconclusive": "was inconclusive", "known": "was a known defect"}
    return words[state] if state else "did not fail" if old else "was not run"


def _tool_difference(before: list[Entry], after: list[Entry]) -> str:
    old, new = ({name for entry in entries for name in entry.observed} for entries in (before, after))
    if not old or not new:
        return ""
    return " ".join([*(f"+{name}" for name in sorted(new - old)), *(f"-{name}" for name in sorted(old - new))])
