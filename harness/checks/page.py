"""Does the web UI load, and show what it should?"""

import re
from collections.abc import Sequence

from harness.checks.result import Result, check, essence, failed, passed
from harness.evidence.page import PageEvent, PageState, Sighting

MOST_ERRORS = 5
# The page catches what a component throws, and only logs it.
CAUGHT = re.compile(r"\b(Type|Reference|Range|Syntax)Error\b|\bcrashed\b|Minified React error")


@check("page.boots")
def boots(state: PageState) -> Result:
    """The page became usable, with no uncaught exception and no error on its console."""
    if not state.usable:
        shown = f"the page did not become usable. It shows: {state.text[:600]!r}"
        return failed("\n".join([shown, *_lines(state.errors)])).showing("" if state.gave_up else "timeout")
    if state.errors:
        return _noise(f"the page loaded with {len(state.errors)} error(s)", state.errors)
    return passed("the page is usable and reported no error")


@check("page.errors")
def no_crash(errors: Sequence[PageEvent]) -> Result:
    """A page that is in use may log an error on purpose, such as a refused request. Only a crash counts."""
    if crashes := [error for error in errors if error.kind == "exception" or CAUGHT.search(error.text)]:
        return _noise("something in the page crashed", crashes)
    return passed("nothing in the page crashed")


@check("page.shows")
def shows(sighting: Sighting) -> Result:
    if sighting.visible:
        return passed(f"the page shows {sighting.target}")
    return failed(f"the page does not show {sighting.target}\nIt shows: {sighting.text[:1000]!r}").showing("lacking")


def _lines(errors: Sequence[PageEvent]) -> list[str]:
    return [f"{error.ref}: {error.text[:600]}" for error in errors[:MOST_ERRORS]]


def _noise(summary: str, errors: Sequence[PageEvent]) -> Result:
    signs = tuple(dict.fromkeys(essence(error.text.partition("\n")[0][:300]) for error in errors))
    message = "\n".join([summary, *_lines(errors)])
    return Result(verdict="fail", message=message, blame="unknown", symptom="noise", signs=signs)
