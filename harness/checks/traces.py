"""Did a plugin leave what it should, and nothing that it should not?"""

from collections.abc import Sequence

from harness.checks.result import Result, check, failed, passed
from harness.evidence.turn import Turn

SHOWN_LINES = 8


@check("host.logged")
def logged(lines: Sequence[str], text: str) -> Result:
    if line := next((line for line in lines if text in line), None):
        return passed(f"logged: {line[:300]}")
    latest = [f"  {line[:200]}" for line in lines[-SHOWN_LINES:]]
    return failed("\n".join([f"no logged line holds {text!r}. The latest of {len(lines)}:", *latest])).showing("unmet")


@check("turn.asked")
def asked(turn: Turn, text: str) -> Result:
    if found := next((each for each in turn.asked if text in each.text), None):
        return passed(f"the user was asked: {found.text[:300]}")
    others = "; ".join(each.text[:200] for each in turn.asked) or "nothing"
    return failed(f"the user was not asked about {text!r}. Asked was: {others}").showing("unmet")


@check("scenario.absent")
def absent(what: str, found: str | None) -> Result:
    """`found` tells of the thing, if it is there."""
    return (
        passed(f"there is no {what}") if found is None else failed(f"expected no {what}, but {found}").showing("unmet")
    )
