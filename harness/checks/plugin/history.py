"""Do stored sessions open in a new process?"""

from collections.abc import Mapping

from harness.checks.result import Result, check, failed, inconclusive, passed
from harness.evidence.turn import Turn


@check("resume.opens")
def histories_open(errors: Mapping[str, str]) -> Result:
    """`errors` maps each session to the host's reason for refusing it, or to ""."""
    if not errors:
        return inconclusive("no session was stored", "run a turn first")
    if refused := [(session, error) for session, error in errors.items() if error]:
        return failed(
            f"the host refuses {len(refused)} of {len(errors)} sessions, such as {refused[0][0]}: {refused[0][1]}"
        )
    return passed(f"all {len(errors)} sessions open")


@check("resume.old_session")
def old_session_resumes(turn: Turn, earlier_prompt: str) -> Result:
    if turn.logged.ending != "completed":
        return failed(f"a session from before the install does not resume: {turn.logged.error or turn.logged.ending}")
    if turn.requests and not any(request.mentions(earlier_prompt) for request in turn.requests):
        return failed("a session from before the install resumes, but the model is not shown its history")
    return passed("a session from before the install resumes")
