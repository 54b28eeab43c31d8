"""Is an error in the page a fault of the plugin that owns it? It is ruled on the same facts as one in the host."""

from collections.abc import Sequence

from harness.checks.judge.errors import is_fault_unasked, nature_of
from harness.evidence.guard import Outside
from harness.evidence.page import PageEvent, Sent

INTERNAL_ERROR = 500


def is_page_fault(
    error: PageEvent, stops: Sequence[Outside] = (), *, after_guess: bool = False, shown: Sequence[str] = ()
) -> bool:
    """`stops` are the guard's at that time, and `shown` the plugin's texts. `after_guess`: we had typed a guess."""
    if not (error.owner and (thrown := error.thrown)):
        return bool(error.owner) and error.kind == "crash"
    # Any user may type anything, but a built-in function may rightly refuse it.
    if after_guess and nature_of(thrown) == "value" and error.kind != "crash":
        return False
    if thrown.fate == "caught":
        is_passed_on = bool(thrown.message) and any(thrown.message in text for text in shown)
        return is_passed_on and nature_of(thrown) == "mistake" and not stops
    # The host removes an entry that throws while it is drawn, whoever meant that error.
    return error.kind == "crash" or is_fault_unasked(thrown, stops)


def is_request_fault(request: Sent, stops: Sequence[Outside] = ()) -> bool:
    """Code may ask for something optional, and deal with a refusal. Nothing deals with a missing script or picture."""
    if not request.is_to_host:
        return False
    if request.is_from_script:
        return request.status == INTERNAL_ERROR and not stops
    return request.status == 404 or (request.status >= INTERNAL_ERROR and not stops)
