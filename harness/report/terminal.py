"""The report as plain text."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from harness.checks.result import Result
from harness.report import differences
from harness.report.model import PAGE_NAME, Entry, Report
from harness.report.plugins import BY_HOST, by_host
from harness.report.tables import all_tables, changes, changes_title
from harness.system.paths import CHECK_INDEX

MOST_NAMED_PLUGINS = 10
# The first character of `::error::` at the start of a line, and of `##[error]`, `##vso[` or `##teamcity[` anywhere.
CI_COMMAND = re.compile(r"^[^\S\n]*+:(?=:[A-Za-z])|#(?=#[a-z]{0,20}\[)", re.MULTILINE)
LINK_MARKS = {"ok": "ok", "fail": "FAIL", "not observed": "?", "not reached": "-"}


def printable(text: str) -> str:
    """A plugin's or model's text must not drive the terminal, nor the CI service that reads it."""
    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", lambda match: ascii(match[0])[1:-1], text)
    return CI_COMMAND.sub(r"\g<0>\\", text)


def describe(result: Result) -> str:
    first, _, rest = result.message.partition("\n")
    lines = [f"{result.id}: {first}" + (f"    blame: {result.blame}" if result.blame else "")]
    lines += [textwrap.indent(rest, "  ")] if rest else []
    lines += [f"  culprits: {', '.join(result.culprits)}"] if result.culprits else []
    links = [[LINK_MARKS[link.state], link.name, link.detail or link.state] for link in result.links]
    return printable("\n".join([*lines, *(f"  {line}" for line in columns(links))]))


def first_line(result: Result) -> str:
    return result.message.partition("\n")[0]


def columns(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(text + " " * (width - width_of(text)) for text, width in zip(row, widths, strict=True)).rstrip()


def width_of(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


def summary(report: Report, folder: Path) -> str:
    tables = {BY_HOST: by_host(report)} | all_tables(report)
    blocks = list(differences.as_text(report))
    blocks += ["\n".join([name, *columns(rows)]) for name, rows in tables.items() if rows]
    known = [f"known  {entry.id}: {first_line(entry)}" for entry in report.checks if entry.known]
    blocks += ["\n".join(dict.fromkeys(known))] if known else []
    findings = [finding for finding in report.findings() if not finding.entry.known]
    blocks += [_problem(*each, folder) for each in sorted(findings, key=lambda each: each.entry.verdict == "fail")]
    return printable("\n\n".join([*blocks, "\n".join(_footer(report, folder))]))


def _problem(entry: Entry, also_in: list[str], folder: Path) -> str:
    lines = [f"{entry.verdict.upper()}  {entry.test}" + (f": {entry.title}" if entry.title else ""), describe(entry)]
    lines += [f"  also in: {test}" for test in also_in]
    lines += [f"  evidence: {folder / entry.evidence[0].partition('/')[0]}"] if entry.evidence else []
    return "\n".join(lines + ([f"  again: {entry.again}"] if entry.again else []))


def _footer(report: Report, folder: Path) -> Iterator[str]:
    yield versions(report)
    yield from (f"repair of dsh {repair.host}, {repair.name}: {repair.reason}" for repair in report.repairs)
    yield from (f"note: {note}" for note in report.notes)
    if report.exit_code:
        yield f"what each check means: {CHECK_INDEX}"
    yield f"report: {folder / PAGE_NAME}"
    yield tally(report)


def headline(report: Report) -> str:
    return {0: "Passed", 1: "Failed"}.get(report.exit_code, "Inconclusive")


def versions(report: Report) -> str:
    plugins = {entry.plugin for entry in report.checks}
    shown = (each for each in report.versions.items() if len(plugins) <= MOST_NAMED_PLUGINS or each[0] not in plugins)
    return ", ".join(f"{program} {' and '.join(names)}" for program, names in shown)


def comparison(report: Report) -> str:
    return printable("\n".join([changes_title(report), *columns(changes(report))]))


def tally(report: Report) -> str:
    known = sum(entry.known for entry in report.checks)
    counts = (
        f"{report.count('pass')} passed, {report.count('fail')} failed, {report.count('inconclusive')} inconclusive"
    )
    return f"checks: {counts}, {known} known defects"
