"""The report as Markdown, for a CI job's summary."""

import re
from collections.abc import Iterator

from harness.report import differences
from harness.report.index import explain
from harness.report.model import PAGE_NAME, Finding, Report
from harness.report.plugins import BY_HOST, by_host
from harness.report.tables import Table, all_tables, changes, changes_title
from harness.report.terminal import describe, first_line, headline, printable, tally, versions

# GitHub drops a summary of more than 1 MiB.
MOST_TESTS = 40
MOST_ROWS = 150
LONGEST_BLOCK = 3000
LONGEST_CELL = 200


def as_markdown(report: Report) -> str:
    return "\n\n".join(_blocks(report)) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    yield f"# dsh-e2e: {headline(report)}"
    yield tally(report)
    yield _inline(versions(report))
    yield from _comparisons(report)
    if plugins := by_host(report):
        yield f"## {BY_HOST}"
        yield from _table(plugins)
    if report.compared_with:
        yield f"## {_plain(changes_title(report))}"
        yield from _table(changes(report))
    problems = [findings for findings in report.problems().values() if not findings[0].entry.known]
    for findings in problems[:MOST_TESTS]:
        yield from _problem(findings)
    if len(problems) > MOST_TESTS:
        yield f"{len(problems) - MOST_TESTS} more tests did not pass. See {PAGE_NAME}."
    for id, explanation in explain(finding.entry.id for findings in problems for finding in findings).items():
        yield f"### From the index of checks: `{id}`"
        yield explanation.as_list()
    for name, rows in all_tables(report).items():
        yield f"## {_plain(name)}"
        yield from _table(rows)
    if known := dict.fromkeys((entry.id, first_line(entry)) for entry in report.checks if entry.known):
        yield "## Known defects"
        yield from _table([["check", "defect"], *map(list, known)])
    repairs = [f"repair of dsh {repair.host}, {repair.name}: {repair.reason}" for repair in report.repairs]
    if notes := [*report.notes, *repairs][:MOST_ROWS]:
        yield "## Notes"
        yield "\n".join(f"- {_inline(note)}" for note in notes)


def _comparisons(report: Report) -> Iterator[str]:
    for comparison in report.comparisons:
        yield f"## {_inline(differences.title(comparison))}"
        yield differences.outcome(report, comparison)
        for name, entries in differences.failures_of(report, comparison).items():
            yield from _table([[name, "finding"], *([each.id, first_line(each)] for each in entries)])
        yield from _table(differences.as_table(differences.differences_of(report, comparison)))
        if gaps := differences.not_compared(comparison):
            yield from _table([["not compared"], *([gap] for gap in gaps)])
        if bare := comparison.of_bare_hosts:
            yield f"What the bare hosts do differently ({len(bare)}) is set apart in {PAGE_NAME}."


def _problem(findings: list[Finding]) -> Iterator[str]:
    first = findings[0].entry
    yield f"## {first.verdict.upper()} {_inline(first.test or first.id)}"
    lines = [line for entry, tests in findings for line in (describe(entry), *(f"also in: {test}" for test in tests))]
    text = printable("\n".join(lines))[:LONGEST_BLOCK]
    text += printable(f"\nagain: {first.again[:LONGEST_BLOCK]}") if first.again else ""
    fence = _backticks(text, 3)
    yield f"{fence}text\n{text}\n{fence}"


def _table(rows: Table) -> Iterator[str]:
    if rows:
        lines = [" | ".join(_inline(text).replace("|", "\\|") for text in row) for row in rows[: MOST_ROWS + 1]]
        lines.insert(1, " | ".join("---" for _ in rows[0]))
        yield "\n".join(f"| {line} |" for line in lines)
    if len(rows) > MOST_ROWS + 1:
        yield f"{len(rows) - MOST_ROWS - 1} more rows are in {PAGE_NAME}."


def _inline(text: str) -> str:
    """Only in a code span does GitHub leave alone addresses, mentions and HTML."""
    text = " ".join(printable(text[:LONGEST_CELL]).split())
    if re.fullmatch(r"[A-Za-z0-9 ]*", text):
        return text
    ticks = _backticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _plain(text: str) -> str:
    return text if re.fullmatch(r"[A-Za-z][A-Za-z0-9 :+-]*", text) else _inline(text)


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
