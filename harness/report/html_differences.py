"""The part of the HTML report that shows both sides of each difference."""

import base64
from collections.abc import Iterator
from pathlib import Path

from harness.evidence.behaviour import Difference
from harness.report import differences
from harness.report.evidence import stored_file
from harness.report.markup import Content, fold, tag
from harness.report.model import Report
from harness.report.terminal import first_line

MOST_BYTES = 8 << 20
STYLES = {"removed": "fail", "added": "pass"}


def comparison_sections(report: Report, folder: Path) -> Iterator[Content]:
    cards = _Cards(folder)
    for comparison in report.comparisons:
        failures = [
            [tag("h3", name), tag("ul", (tag("li", tag("code", each.id), " ", first_line(each)) for each in entries))]
            for name, entries in differences.failures_of(report, comparison).items()
        ]
        gaps = [tag("li", gap) for gap in differences.not_compared(comparison)]
        bare = [cards.of(each) for each in comparison.of_bare_hosts]
        yield tag(
            "section",
            tag("h2", differences.title(comparison)),
            tag("p", differences.outcome(report, comparison)),
            failures,
            [cards.of(each) for each in differences.differences_of(report, comparison)],
            [tag("h3", "Not compared"), tag("ul", gaps)] if gaps else "",
            fold(f"What the bare hosts do differently ({len(bare)})", bare) if bare else "",
        )


class _Cards:
    """Shows one difference after another, within one budget for pictures."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._room = MOST_BYTES

    def of(self, difference: Difference) -> Content:
        style = STYLES.get(difference.what, "inconclusive")
        badge = tag(f"span.badge.{style}", difference.what if difference.what in STYLES else "changed")
        count = tag("span.quiet", f"seen {difference.count} times") if difference.count > 1 else ""
        shown: list[Content] = []
        for example in differences.examples_of(difference):
            before, after, *_ = *map(self._picture, example.pictures), "", ""
            old = tag("div.fail", tag("b", "Before"), tag("pre", example.before or "(nothing)"), before)
            new = tag("div.pass", tag("b", "After"), tag("pre", example.after or "(nothing)"), after)
            shown += [tag("p.quiet", example.occasion) if example.occasion else "", tag("div.sides", old, new)]
        title = tag("div.title", tag("h3", badge, " ", differences.heading(difference)), count)
        return tag(f"article.{style}", title, shown)

    def _picture(self, name: str) -> Content:
        if not (path := stored_file(self._folder, name)) or path.stat().st_size > self._room:
            return ""
        self._room -= path.stat().st_size
        source = f"data:image/jpeg;base64,{base64.b64encode(path.read_bytes()).decode()}"
        return tag("div.gallery", tag("figure", tag("img", alt="The screen", src=source), tabindex="0"))
