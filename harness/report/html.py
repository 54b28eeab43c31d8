"""The report as one HTML file that needs no other file, no network and no script."""

import base64
import contextlib
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from harness.report.evidence import PICTURES, stored_file
from harness.report.html_contributions import contribution_sections
from harness.report.html_differences import comparison_sections
from harness.report.html_gallery import Gallery
from harness.report.index import explain
from harness.report.markup import Content, fold, tag
from harness.report.model import Finding, Report
from harness.report.plugins import BY_HOST, by_host
from harness.report.tables import Table, changes, changes_title, run_tables
from harness.report.terminal import headline, versions
from harness.report.timeline import timeline

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
MOST_PICTURE_BYTES = 20 << 20
LONGEST_MESSAGE = 20_000
SECTIONS = {"fail": "Failures", "inconclusive": "Inconclusive", "known": "Known defects"}
COUNTS = {"fail": "failed", "inconclusive": "inconclusive", "known": "known defects", "pass": "passed"}
LINK_STYLES = {"ok": "pass", "fail": "fail", "not observed": "inconclusive", "not reached": "unreached"}
# A table's cell is coloured by its first word.
CELL_STYLES = {
    **dict.fromkeys(("pass", "ok", "yes", "fixed"), "pass"),
    **dict.fromkeys(("fail", "broken", "newly"), "fail"),
    **dict.fromkeys(("inconclusive", "flaky", "partly"), "inconclusive"),
    "known": "known",
}


def as_html(report: Report, folder: Path) -> str:
    """`folder` holds the evidence that the report lists."""
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{headline(report)}: dsh-e2e {report.started}"),
        tag("style", Markup(Path(__file__).with_name("report.css").read_text(encoding="utf-8"))),
    ]
    body = tag("body", _header(report), tag("main", _sections(report, folder)))
    return f"<!doctype html>\n{tag('html', tag('head', head), body, lang='en')}\n"


def _header(report: Report) -> Markup:
    states = [entry.state for entry in report.checks]
    counts = [
        tag(f"a.badge.{state}", f"{states.count(state)} {label}", href=f"#{state}")
        for state, label in COUNTS.items()
        if state in states
    ]
    if suspects := sum(each.state == "suspect" for each in report.contributions):
        counts.append(tag("a.badge.inconclusive", f"{suspects} suspect", href="#contributions"))
    if report.comparisons and report.differences:
        counts.append(tag("a.badge.inconclusive", f"{len(report.differences)} changed", href="#differences"))
    style = {0: "pass", 1: "fail"}.get(report.exit_code, "inconclusive")
    shards = f"shard {', '.join(report.shards)}" if report.shards else ""
    facts = " · ".join(filter(None, [report.started, versions(report), shards]))
    return tag(
        "header", tag(f"h1.{style}", headline(report)), tag("nav", counts or "No check ran."), tag("p.quiet", facts)
    )


def _sections(report: Report, folder: Path) -> Iterator[Content]:
    gallery = Gallery(report, folder)
    evidence = _Evidence(folder, report.started, gallery.names)
    yield tag("div", comparison_sections(report, folder), id="differences")
    if plugins := by_host(report):
        yield tag("section", tag("h2", BY_HOST.capitalize()), _table(plugins), id="plugins")
    if report.compared_with:
        yield tag("section", tag("h2", changes_title(report)), _table(changes(report)), id="changes")
    problems = report.problems().values()
    for state, title in SECTIONS.items():
        if cards := [_card(findings, evidence) for findings in problems if findings[0].entry.state == state]:
            yield tag("section", tag("h2", title), cards, id=state)
    yield tag("div", gallery.sections(), id="screens")
    yield tag("div", contribution_sections(report, folder), id="contributions")
    for name, rows in run_tables(report).items():
        yield tag("section", tag("h2", name[:1].upper() + name[1:]), _table(rows))
    repairs = [f"Repair of dsh {repair.host}, {repair.name}: {repair.reason}" for repair in report.repairs]
    if notes := [*report.notes, *repairs]:
        yield tag("section", tag("h2", "Notes"), tag("ul", (tag("li", note) for note in notes)))
    if entries := [*_index(report)]:
        yield tag("section", tag("h2", "From the index of checks"), entries, id="index")
    if passes := [[entry.id, entry.title or entry.test, entry.message] for entry in report.checks if entry.ok]:
        table = _table([["check", "test", "what was seen"], *passes], coloured=False)
        opened = [
            fold(f"What happened in {entry.test}", evidence.show(entry.evidence, unfolded=True))
            for entry in report.checks
            if entry.ok and entry.evidence
        ]
        yield tag("section", tag("h2", "Passed"), fold(f"{len(passes)} checks", table), opened, id="pass")


def _index(report: Report) -> Iterator[Markup]:
    for id, explanation in explain(entry.id for entry in report.checks if not entry.ok).items():
        lines = (tag("li", tag("b", f"{label}: "), _with_code(text)) for label, text in explanation.labelled())
        yield tag("div", tag("h4", tag("code", id)), tag("ul", lines), id=f"check-{id}")


def _with_code(text: str) -> Content:
    return [tag("code", part) if number % 2 else part for number, part in enumerate(text.split("`"))]


def _card(findings: Sequence[Finding], evidence: "_Evidence") -> Markup:
    first = findings[0].entry
    host = tag("span.quiet", f"dsh {first.host}") if first.host else ""
    # Each command stands once, below the last finding that it repeats.
    again = {
        at: tag("p.again", tag("span.quiet", "Run it again"), tag("code", command))
        for command, at in {finding.entry.again: at for at, finding in enumerate(findings)}.items()
        if command
    }
    results = [[_result(finding), again.get(at, "")] for at, finding in enumerate(findings)]
    content = [results, evidence.show(first.evidence, unfolded=first.state == "fail" and not first.trial)]
    title = [tag("h3", (first.trial and first.plugin) or first.test or "The whole run"), host]
    if first.known:
        return tag("article.known", tag("details", tag("summary", title), content))
    return tag(f"article.{first.state}", tag("div.title", title), content)


def _result(finding: Finding) -> Markup:
    entry, also_in = finding
    blame = tag("span.blame", f"blame: {entry.blame}") if entry.blame else ""
    title = tag(
        "h4",
        tag(f"span.badge.{entry.state}", entry.state),
        tag("code", entry.id),
        blame,
        tag("span.blame", f"culprits: {', '.join(entry.culprits)}") if entry.culprits else "",
        tag("span.quiet", entry.title),
        tag("a.about", "what this check means", href=f"#check-{entry.id}") if explain([entry.id]) else "",
    )
    cut = "\n(The rest is in report.json.)" if len(entry.message) > LONGEST_MESSAGE else ""
    links = [
        tag(f"li.{LINK_STYLES[link.state]}", tag("b", link.name), tag("span", link.detail or link.state))
        for link in entry.links
    ]
    tools = [
        *(tag("li.badge.fail", f"− {name}", title="missing") for name in entry.missing),
        *(tag("li.badge.inconclusive", f"+ {name}", title="extra") for name in entry.extra),
        *(tag("li.badge", name) for name in entry.observed if name not in entry.extra),
    ]
    return tag(
        "div.result",
        title,
        tag("pre", entry.message[:LONGEST_MESSAGE] + cut),
        tag("ol.chain", links) if links else "",
        tag("ul.tools", tools) if tools else "",
        [tag("p.quiet", "Also in"), tag("ul", (tag("li", test) for test in also_in))] if also_in else "",
    )


def _table(rows: Table, *, coloured: bool = True) -> Content:
    def cell(text: str) -> Markup:
        style = coloured and CELL_STYLES.get(text.partition(" ")[0].rstrip(":").lower())
        return tag(f"td.{style}" if style else "td", text)

    if not rows:
        return ""
    heading = tag("thead", tag("tr", (tag("th", text) for text in rows[0])))
    return tag("div.scroll", tag("table", heading, tag("tbody", (tag("tr", map(cell, row)) for row in rows[1:]))))


class _Evidence:
    """Shows the files of one test after another, within one budget for pictures. The gallery has those `shown`."""

    def __init__(self, folder: Path, started: str, shown: Collection[str]) -> None:
        self._shown = shown
        self._folder = folder
        self._started = 0.0
        with contextlib.suppress(ValueError, OSError):
            self._started = datetime.fromisoformat(started).timestamp()
        self._picture_bytes = 0

    def show(self, names: Sequence[str], *, unfolded: bool) -> Iterator[Content]:
        files = {name: path for name in names if (path := stored_file(self._folder, name))}
        moments, left_out = timeline(files, self._started)
        if moments:
            start = self._started or moments[0].time
            rows = [
                tag(
                    "tr",
                    tag("td.quiet", f"{moment.time - start:.2f} s"),
                    tag("td", tag("span.party", moment.party, data_party=moment.party)),
                    tag("td", moment.text),
                    tag("td", self._link(moment.file, f"{moment.file.rpartition('/')[2]}:{moment.line}")),
                )
                for moment in moments
            ]
            title = f"Timeline from {datetime.fromtimestamp(start, UTC):%H:%M:%S} UTC"
            title += f", without {left_out} earlier events" if left_out else ""
            yield fold(title, tag("div.scroll", tag("table.timeline", rows), tabindex="0"), unfolded=unfolded)
        if pictures := [picture for name, path in files.items() if (picture := self._picture(name, path))]:
            yield fold("Screenshots", pictures, unfolded=unfolded)
        if files:
            yield fold("Evidence files", tag("ul", (tag("li", self._link(name, name)) for name in files)))

    def _picture(self, name: str, path: Path) -> Content:
        if path.suffix not in PICTURES or name in self._shown:
            return ""
        if self._picture_bytes + path.stat().st_size > MOST_PICTURE_BYTES:
            return tag("p", self._link(name, f"{name} is not in this file, which is full"))
        self._picture_bytes += path.stat().st_size
        kind = "png" if path.suffix == ".png" else "jpeg"
        return tag("img", alt=name, src=f"data:image/{kind};base64,{base64.b64encode(path.read_bytes()).decode()}")

    @staticmethod
    def _link(name: str, text: str) -> Markup:
        return tag("a", text, href=f"./{quote(name, errors='replace')}")
