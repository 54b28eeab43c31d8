"""What `dsh-e2e check` prints for one plugin: a line for each trial, the findings, and a last line of counts."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness.checks.result import Result
from harness.report import differences
from harness.report.contributions import Contribution
from harness.report.model import PAGE_NAME, Entry, Report, TrialRun
from harness.report.terminal import describe, first_line, printable

MARKS = {"pass": "✓", "fail": "✗", "inconclusive": "?", "idle": "-"}
MARGIN = 9
LONGEST_LINE = 150
MOST_SHOWN = 8
# With --strict, these fail for what has a block of its own.
TOLD_OTHERWISE = ("exercise.suspect", "changes.none")


def trial_line(trial: TrialRun) -> str:
    seconds = f"{trial.seconds:4.0f} s" if trial.state != "idle" else ""
    return f"  {MARKS[trial.state]} {trial.name:<8}  {trial.summary:<58}{seconds}".rstrip()


def finding_line(trial: str, result: Result) -> str:
    """Early word of a finding, whose blame and scenario may still be open."""
    return textwrap.shorten(f"{trial} found {result.id}: {first_line(result)}", LONGEST_LINE, placeholder="…").join(
        ("    ", "")
    )


def check_summary(report: Report, folder: Path) -> str:
    several_hosts = len({entry.host for entry in report.checks if entry.host}) > 1
    findings = [finding.entry for finding in report.findings() if not finding.entry.known]
    blocks = list(differences.as_text(report))
    blocks += [
        _finding(entry, several_hosts)
        for entry in findings
        if entry.id not in TOLD_OTHERWISE or entry.verdict != "fail"
    ]
    blocks += [_block("SUSPECT", _about(each)) for each in _in_state(report, "suspect")]
    blocks += _shortfalls(_in_state(report, "partly"))
    notes = [_block("COST", each.sentence) for each in report.costs if each.stands_out]
    notes += [_block("NOTE", note) for note in report.notes] + list(_not_exercised(report))
    repairs = ", ".join(dict.fromkeys(repair.name for repair in report.repairs))
    notes += [_block("NOTE", f"the host ran with these repairs: {repairs}")] * bool(repairs)
    return printable("\n\n".join(["", *blocks, *["\n".join(notes)] * bool(notes), _counts(report, folder)])[1:])


def _in_state(report: Report, state: str) -> list[Contribution]:
    return [each for each in report.contributions if each.state == state]


def _block(label: str, text: str) -> str:
    first, _, rest = text.partition("\n")
    return f"{label:<{MARGIN - 1}} {first}" + (
        "\n" + textwrap.indent(textwrap.dedent(rest), " " * MARGIN) if rest else ""
    )


def _finding(entry: Entry, names_host: bool) -> str:
    lines = [
        describe(entry),
        *[f"  on dsh {entry.host}"] * names_host,
        *[f"  again: {entry.again}"] * bool(entry.again),
    ]
    return _block(entry.verdict.upper(), "\n".join(lines))


def _about(each: Contribution) -> str:
    return f"{each.kind} {each.name}: {each.reason}"


def _shortfalls(partly: list[Contribution]) -> Iterator[str]:
    """Those that the same lines of config would help are one block."""
    groups: dict[object, list[Contribution]] = {}
    for each in partly:
        groups.setdefault(each.config or each.reason, []).append(each)
    for first, *others in list(groups.values())[:MOST_SHOWN]:
        lines = [_about(first), *[f"The same holds for {_names(others)}."] * bool(others)]
        lines += ["To let it run, add to dsh-e2e.yaml:", *(f"  {line}" for line in first.config)] * bool(first.config)
        yield _block("PARTLY", "\n".join(lines))
    if rest := [each for group in list(groups.values())[MOST_SHOWN:] for each in group]:
        yield _block("PARTLY", f"{_names(rest)}. The report says why.")


def _not_exercised(report: Report) -> Iterator[str]:
    groups: dict[str, list[Contribution]] = {}
    for each in _in_state(report, "not exercised"):
        groups.setdefault(each.reason, []).append(each)
    yield from (_block("NOT RUN", f"{_names(group)}: {reason}") for reason, group in list(groups.items())[:MOST_SHOWN])


def _names(contributions: list[Contribution]) -> str:
    more = f" and {len(contributions) - MOST_SHOWN} more" * (len(contributions) > MOST_SHOWN)
    return ", ".join(f"{each.kind} {each.name}" for each in contributions[:MOST_SHOWN]) + more


def _counts(report: Report, folder: Path) -> str:
    verdicts = Counter(finding.entry.state for finding in report.findings())
    states = Counter(each.state for each in report.contributions)
    counts = {"failed": verdicts["fail"], "inconclusive": verdicts["inconclusive"]}
    counts |= {state: states[state] for state in ("suspect", "partly", "not exercised", "ok")}
    counts |= {"changed": len(report.differences)}
    sentences = [", ".join(f"{count} {label}" for label, count in counts.items() if count or label == "failed")]
    sentences += [
        f"{each.functions - len(each.never_entered)} of {each.functions} functions ran" for each in report.coverage[:1]
    ]
    return ". ".join([*sentences, f"Report: {folder / PAGE_NAME}"])
