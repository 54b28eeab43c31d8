"""Does the web UI load, and show what it should?"""

from harness.checks.result import Result, check, failed, passed
from harness.evidence.page import PageState, Sighting

MOST_ERRORS = 5


@check("page.boots")
def boots(state: PageState) -> Result:
    """The page became usable, with no uncaught exception and no error on its console."""
    errors = [f"{error.ref}: {error.text[:600]}" for error in state.errors[:MOST_ERRORS]]
    if not state.usable:
        return failed("\n".join([f"the page did not become usable. It shows: {state.text[:600]!r}", *errors]))
    if errors:
        return failed("\n".join([f"the page loaded with {len(state.errors)} error(s)", *errors]))
    return passed("the page is usable and reported no error")


@check("page.shows")
def shows(sighting: Sighting) -> Result:
    if sighting.visible:
        return passed(f"the page shows {sighting.target}")
    return failed(f"the page does not show {sighting.target}\nIt shows: {sighting.text[:1000]!r}")
