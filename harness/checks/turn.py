"""Did a turn do what it was scripted to do?"""

from collections.abc import Sequence

from harness.checks.result import Result, check, failed, inconclusive, passed
from harness.evidence.turn import Turn
from harness.session_log import LoggedCall
from harness.system.matching import TextMatch

NO_SUCH_TOOL = "unknown tool"
NO_SANDBOX = ("no sandbox backend", "sandbox-unavailable", "sandbox_unavailable")
SANDBOX_REMEDY = (
    "install bubblewrap (`sudo apt-get install bubblewrap`) and allow unprivileged user namespaces "
    "(on Ubuntu 24.04: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`)"
)


def sandbox_missing(call: LoggedCall) -> Result | None:
    """The verdict for a call that the host could not run at all on this machine."""
    if call.is_error and any(sign in f"{call.error_code} {call.result}".lower() for sign in NO_SANDBOX):
        return inconclusive(f"the host could not run {call.name}: {call.result}", SANDBOX_REMEDY, "environment")
    return None


@check("turn.ending")
def ended_as(turn: Turn, ending: str, *, saying: str = "") -> Result:
    """The turn ended in this way (completed, error, aborted...), with an error that holds `saying`."""
    logged = turn.logged
    account = f"turn {logged.number} ended as {logged.ending}" + (f": {logged.error}" if logged.error else "")
    if logged.ending != ending:
        return failed(f"{account}\nexpected: {ending}").caused_by(logged.error)
    return passed(account) if saying in logged.error else failed(f"{account}\nexpected an error with {saying!r}")


def completed(turn: Turn) -> Result:
    return ended_as(turn, "completed")


@check("turn.reply")
def replied(turn: Turn, text: str | TextMatch) -> Result:
    wanted = TextMatch.of(text)
    if not (unmet := wanted.unmet_by(turn.text)):
        return passed(f"the reply holds {wanted}")
    lack = f"\n{unmet}" if wanted.contains in turn.text else f", without {wanted.contains!r}."
    return failed(f"the reply is {turn.text[:500]!r}{lack} {turn.logged.error}".strip())


@check("turn.tool_result")
def tool_returned(turn: Turn, name: str, text: str | TextMatch = "", *, error: bool = False) -> Result:
    """The turn's last call of this tool has a result that holds `text`, and is an error only if one is expected."""
    calls = [call for outer in turn.logged.calls for call in (outer, *outer.nested)]
    call = next((call for call in reversed(calls) if call.name == name), None)
    for each in calls:
        if (unavailable := sandbox_missing(each)) is not None:
            return unavailable
    if call is None:
        return failed(f"the turn has no call of {name}. {turn.logged.error}".strip())
    if call.result is None:
        return failed(f"the call of {name} has no result. {turn.logged.error}".strip())
    account = f"{name} {'failed with' if call.is_error else 'returned'} {call.result[:500]!r}"
    if _is_unknown(call, turn) and not (error and NO_SUCH_TOOL in str(text).lower()):
        absence = f"{turn.preset} has no tool {name}, so the error is the host's and no answer of that tool"
        return failed(f"{account}\n{'' if error else 'expected no error: '}{absence}").showing("lacking")
    if call.is_error != error:
        return failed(f"{account}\nexpected {'an error' if error else 'no error'}").showing("unmet" if error else "")
    if unmet := TextMatch.of(text).unmet_by(call.result):
        return failed(f"{account}\n{unmet}").showing("unmet")
    return passed(account)


def _is_unknown(call: LoggedCall, turn: Turn) -> bool:
    """A scenario may still expect this error, by its words."""
    is_offered = any(call.name in request.tools for request in turn.requests)
    return call.is_error and not is_offered and NO_SUCH_TOOL in (call.result or "").lower()


@check("turn.script")
def followed_script(problems: Sequence[str]) -> Result:
    return failed("\n".join(problems)) if problems else passed("the model got the scripted requests and no others")
