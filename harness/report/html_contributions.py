"""The part of the HTML report that lists each plugin's trials and contributions. Each opens onto its calls."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from harness.evidence.calls import JOURNAL, Call, as_json
from harness.report.contributions import Contribution
from harness.report.evidence import stored_file
from harness.report.markup import Content, fold, tag
from harness.report.model import Report, TrialRun

STYLES = {"ok": "pass", "pass": "pass", "fail": "fail", "not exercised": "unreached", "idle": "unreached"}
MOST_CALLS, LONGEST_TEXT = 40, 600


def contribution_sections(report: Report, folder: Path) -> Iterator[Content]:
    calls = _stored_calls(report, folder) if report.contributions else {}
    for plugin in sorted({each.plugin for each in report.contributions}):
        trials = [_trial(each) for each in report.trials if each.plugin == plugin]
        own = [
            _contribution(each, calls.get((plugin, each.kind, each.name.lstrip("/")), []))
            for each in report.contributions
            if each.plugin == plugin
        ]
        yield tag("section", tag("h2", f"What {plugin} contributes"), tag("ul.trials", trials), tag("div.parts", own))


def _stored_calls(report: Report, folder: Path) -> dict[tuple[str, str, str], list[Call]]:
    found: dict[tuple[str, str, str], list[Call]] = defaultdict(list)
    names = {name for entry in report.checks for name in entry.evidence if name.endswith(f"/{JOURNAL}.jsonl")}
    for path in filter(None, (stored_file(folder, name) for name in sorted(names))):
        with path.open("rb") as lines:
            for line in lines:
                # A report may come from elsewhere, or from a run that was stopped in the middle of a line.
                with contextlib.suppress(msgspec.DecodeError, UnicodeError):
                    call = msgspec.json.decode(line, type=Call)
                    call.answer.text = _cut(call.answer.text or as_json(call.answer.value or ""))
                    call.answer.value, call.trace = None, None
                    found[call.plugin, call.input.kind, call.input.name.lstrip("/")].append(call)
    return found


def _trial(trial: TrialRun) -> Content:
    seconds = f"{trial.seconds:.0f} s" if trial.seconds else ""
    badge = tag(f"span.badge.{STYLES.get(trial.state, 'inconclusive')}", trial.state)
    return tag("li", badge, tag("b", trial.name), trial.summary, tag("span.quiet", seconds))


def _contribution(part: Contribution, calls: Sequence[Call]) -> Content:
    head = [
        tag(f"span.badge.{STYLES.get(part.state, 'inconclusive')}", part.state),
        tag("span.quiet", part.kind),
        tag("code", part.name),
        tag("span.reason", part.reason.removeprefix(f"{part.kind} {part.name}: ")),
    ]
    config = [tag("p.quiet", "To let it run, add to dsh-e2e.yaml:"), tag("pre", "\n".join(part.config))]
    if not (calls or part.config):
        return tag("div.part", head)
    return fold(tag("span.part", head), [config if part.config else "", _calls(calls) if calls else ""])


def _calls(calls: Sequence[Call]) -> Content:
    """Those that threw or entered new code are the last to be left out."""
    telling = sorted(calls, key=lambda call: (not call.errors, not call.entered.first_time))[:MOST_CALLS]
    shown = {id(call) for call in telling}
    heading = tag("thead", tag("tr", (tag("th", text) for text in ("input", "answer", "when"))))
    rows = tag("tbody", (_row(call) for call in calls if id(call) in shown))
    more = f"{len(calls) - len(telling)} more are in {JOURNAL}.jsonl, among the evidence files."
    return [tag("div.scroll", tag("table.calls", heading, rows)), tag("p.quiet", more) if calls[MOST_CALLS:] else ""]


def _row(call: Call) -> Content:
    answer, given = call.answer, call.input
    outcome = " ".join(filter(None, [str(answer.status or ""), answer.outcome * (answer.outcome != "answered")]))
    errors = {error.site: error for error in call.errors if error.raiser != "hand"}
    facts = [
        *(f"{error.fate}: {error.error} {error.place}" for error in list(errors.values())[:3]),
        *(f"the guard stopped {stop.what}" for stop in call.stops[:3]),
    ]
    when = [call.when, given.condition, "traced" * given.is_traced, f"to test call {call.tests}" * bool(call.tests)]
    return tag(
        "tr",
        tag("td", tag("code", _cut(call.shown))),
        tag("td", tag("b", f"{outcome} ") if outcome else "", answer.text, (tag("p.quiet", _cut(f)) for f in facts)),
        tag("td.quiet", ", ".join(filter(None, [f"call {call.number}", *when]))),
    )


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…"
