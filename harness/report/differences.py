"""What a comparison has found, as lines of text and as a table."""

from collections.abc import Iterator

from harness.evidence.behaviour import Difference, Example
from harness.report.model import Comparison, Entry, Report

# The folder of a run that holds the pictures of both sides.
PICTURES = "differences"
MOST_SHOWN = 30
MOST_GAPS = 8
MOST_LINES = 4
LABELS = {"removed": "REMOVED", "added": "ADDED"}


def differences_of(report: Report, comparison: Comparison) -> list[Difference]:
    return [each for each in report.differences if each.place == comparison.place]


def failures_of(report: Report, comparison: Comparison) -> dict[str, list[Entry]]:
    """Under their headings. There are none unless the report has a check of the plugin on both hosts."""
    checked = [each for each in report.checks if each.trial and each.plugin == comparison.plugin]
    if not any(each.host == comparison.old_host for each in checked):
        return {}
    old, new = (
        {each.cause or each.message: each for each in checked if each.host == host and each.state == "fail"}
        for host in (comparison.old_host, comparison.host)
    )
    groups = {
        f"Fails only on dsh {comparison.host}": [entry for cause, entry in new.items() if cause not in old],
        "Fails on both": [entry for cause, entry in new.items() if cause in old],
        f"Fails only on dsh {comparison.old_host}": [entry for cause, entry in old.items() if cause not in new],
    }
    return {heading: entries for heading, entries in groups.items() if entries}


def title(comparison: Comparison) -> str:
    return f"{comparison.plugin} on dsh {comparison.host}, compared with {comparison.against}"


def outcome(report: Report, comparison: Comparison) -> str:
    """It never says that nothing differs without saying that something was not compared."""
    count, left_out = len(differences_of(report, comparison)), len(not_compared(comparison))
    if comparison.failures:
        rest = _counted(count, "difference") or "no difference" * bool(comparison.calls)
        return "The comparison is incomplete." + f" What was compared shows {rest}." * bool(rest)
    scope = [_counted(comparison.calls, "call"), _counted(comparison.screens, "screen")]
    found = _counted(count, "difference") or "No difference"
    *first, last = filter(None, ["its contributions", "what the model is sent", *scope])
    sentence = f"{found}. It compared {', '.join(first)} and {last}."
    return sentence + f" {_counted(left_out, 'part')} could not be compared." * bool(left_out)


def not_compared(comparison: Comparison) -> list[str]:
    return list(dict.fromkeys([*comparison.failures, *comparison.gaps]))


def heading(difference: Difference) -> str:
    return f"{difference.kind} {difference.name}" + f": {difference.what}" * (difference.what not in LABELS)


def examples_of(difference: Difference) -> tuple[Example, ...]:
    return difference.examples or (Example("", difference.before, difference.after),)


def as_table(differences: list[Difference]) -> list[list[str]]:
    rows = []
    for each in differences:
        example = examples_of(each)[0]
        sides = [" ⏎ ".join(text.splitlines()) for text in (example.before, example.after)]
        rows.append([f"{each.kind} {each.name}", each.what, *sides, example.occasion])
    return [["contribution", "change", "before", "after", "seen with"], *rows] if rows else []


def as_text(report: Report) -> Iterator[str]:
    """One block for each comparison."""
    for comparison in report.comparisons:
        differences, gaps = differences_of(report, comparison), not_compared(comparison)
        lines = [title(comparison), outcome(report, comparison)]
        for name, entries in failures_of(report, comparison).items():
            lines += ["", f"{name}:", *(f"  {each.id}: {each.message.splitlines()[0]}" for each in entries)]
        for each in differences[:MOST_SHOWN]:
            lines += ["", f"{LABELS.get(each.what, 'CHANGED'):<8} {heading(each)}", *_diff(each)]
        if len(differences) > MOST_SHOWN:
            lines += ["", f"The report has {len(differences) - MOST_SHOWN} more."]
        if gaps:
            more = [f"  and {len(gaps) - MOST_GAPS} more, which the report lists"] * (len(gaps) > MOST_GAPS)
            lines += ["", "Not compared:", *(f"  {gap}" for gap in gaps[:MOST_GAPS]), *more]
        if bare := comparison.of_bare_hosts:
            lines += ["", f"The bare hosts have {_counted(len(bare), 'difference')}, which the report lists apart."]
        yield "\n".join(lines)


def _diff(difference: Difference) -> Iterator[str]:
    example, margin = examples_of(difference)[0], " " * 9
    if example.occasion:
        yield f"{margin}{example.occasion}" + f", and {difference.count - 1} more" * (difference.count > 1)
    for sign, text in (("-", example.before), ("+", example.after)):
        lines = text.splitlines() if text != heading(difference) else []
        yield from (f"{margin}{sign} {line}" for line in [*lines[:MOST_LINES], *["…"] * (len(lines) > MOST_LINES)])


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count > 1)}" if count else ""
