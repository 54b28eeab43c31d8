"""Does the web UI load, and show what it should?"""

import textwrap
from collections.abc import Sequence

from harness.checks import judge
from harness.checks.result import Result, check, essence, failed, passed
from harness.evidence.page import PageEvent, PageState, Sighting

MOST_ERRORS = 5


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
    if crashes := [error for error in errors if _is_crash(error)]:
        return _noise("something in the page crashed", crashes)
    return passed("nothing in the page crashed")


@check("page.shows")
def shows(sighting: Sighting) -> Result:
    if sighting.visible:
        return passed(f"the page shows {sighting.target}")
    lines = [f"the page does not show {sighting.target}", *_lines(sighting.errors[::-1])]
    shown = " | ".join(filter(str.strip, sighting.text[:1000].splitlines()))
    lines += textwrap.wrap(f"It shows: {shown}", 110, subsequent_indent="  ")
    return failed("\n".join(lines)).showing("lacking")


@check("page.absent")
def absent(sighting: Sighting) -> Result:
    if sighting.visible:
        return failed(f"the page shows {sighting.target}, which should be absent").showing("unmet")
    return passed(f"the page does not show {sighting.target}")


def _is_crash(error: PageEvent) -> bool:
    """The host catches what a listener or a selector throws, and only logs it."""
    if not (thrown := error.thrown):
        return error.kind in ("exception", "crash")
    is_uncaught = error.kind == "exception" and thrown.raiser != "browser"
    return is_uncaught or judge.is_page_fault(error) or judge.is_fault_unasked(thrown, ())


def _lines(errors: Sequence[PageEvent]) -> list[str]:
    """A plugin's errors come first: the page's own say only that it failed."""
    return [error.account for error in sorted(errors, key=lambda error: not error.owner)[:MOST_ERRORS]]


def _noise(summary: str, errors: Sequence[PageEvent]) -> Result:
    signs = tuple(dict.fromkeys(essence(error.summary.partition("\n")[0][:300]) for error in errors))
    message = "\n".join([summary, *_lines(errors)])
    return Result(verdict="fail", message=message, blame="unknown", symptom="noise", signs=signs)
