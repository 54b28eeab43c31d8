"""Did a plugin or its page send the HTTP requests that it should?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from harness.checks.expected import mismatch
from harness.checks.result import Result, check, failed, passed
from harness.evidence.page import Sent
from harness.system.matching import TextMatch

MOST_SHOWN = 8


@dataclass(frozen=True)
class WantedRequest:
    """`body` is a text, JSON to match, or None for any. `count` None means at least one."""

    name: str
    headers: Mapping[str, str]
    body: Any
    text: TextMatch
    count: int | None

    def unmet_by(self, request: Sent) -> str:
        for name, value in self.headers.items():
            if (found := request.headers.get(name.lower())) != value:
                return f"it has no header {name}" if found is None else f"its {name} is {found!r}, expected {value!r}"
        if unmet := self.text.unmet_by(request.body or ""):
            return unmet
        if isinstance(self.body, str):
            return TextMatch(equals=self.body).unmet_by(request.body or "")
        try:
            return "" if self.body is None else mismatch(request.json(), self.body)
        except (ValueError, RecursionError):
            return "expected JSON"


@check("host.sent")
def was_sent(requests: Sequence[Sent], wanted: WantedRequest, to_same_host: Sequence[Sent] = ()) -> Result:
    """`requests` are those with the wanted URL and method."""
    problems = [wanted.unmet_by(request) for request in requests]
    count = problems.count("")
    if count == wanted.count or (count and wanted.count is None):
        return passed(f"{wanted.name} was sent {count} time(s)")
    lines = [f"{wanted.name} was sent {count} time(s) as described, expected {_times(wanted.count)}"]
    for request, problem in list(zip(requests, problems, strict=True))[-MOST_SHOWN:]:
        lines += [_line(request), *[f"    {problem}"] * bool(problem)]
    if not requests:
        lines.append("The latest requests to that host:" if to_same_host else "Nothing was sent to that host.")
        lines += map(_line, to_same_host[-MOST_SHOWN:])
    return failed("\n".join(lines)).showing("unmet")


def _times(count: int | None) -> str:
    return "at least 1" if count is None else str(count)


def _line(request: Sent) -> str:
    unanswered = "" if request.status or request.is_to_host else "  (no canned answer fits)"
    return (
        f"  {request.method} {request.url[:200]} {' '.join((request.body or '').split())[:200]}".rstrip() + unanswered
    )
