"""Does the host get through what hooks listen for? A plugin may change the outcome on purpose, so little is wrong."""

import re

from harness.checks.result import Result, check, failed, passed
from harness.evidence.turn import CommandRun, Turn

# How V8 words a mistake. The host makes it for a plugin, when a listener returns nothing where it should call next().
SLIP = re.compile(r"Cannot (read|destructure|set) propert|is not (a function|iterable|async iterable|defined)\b")
HINT = "A listener of a waterfall must return a decision, or what next() gives."
UNLESS_THROWN = f"Unless a listener threw this, the host did. {HINT}"


@check("hooks.occasion")
def got_through(occasion: str, turn: Turn, *, may_fail: bool = False) -> Result:
    """Neither the turn nor a call ended in a programming error. Unless it `may_fail`, the turn ended in no other."""
    logged = turn.logged
    problems = [
        f"{call.name} failed with {call.result!r}" for call in logged.calls if _slipped(call.result, call.is_error)
    ]
    if logged.ending == "error" and (not may_fail or SLIP.search(logged.error)):
        problems.append(f"the turn ended as error: {logged.error}")
    if not problems:
        return passed(f"{occasion}: the turn ended as {logged.ending}")
    return failed("\n".join([f"{occasion}: {problems[0][:600]}", *[UNLESS_THROWN] * bool(SLIP.search(problems[0]))]))


def _slipped(result: str | None, is_error: bool) -> bool:
    return is_error and bool(SLIP.search(result or ""))


@check("hooks.occasion")
def holds(occasion: str, problem: str) -> Result:
    """A granted and a refused approval may go wrong in the same way, which is one cause."""
    return (
        failed(f"{occasion}: {problem}").about(occasion.split()[-1])
        if problem
        else passed(f"{occasion}: the host did what it should")
    )


def approval_problem(turn: Turn, outcomes: list[str], *, was_written: bool) -> str:
    """`outcomes` are the host's own account. A plugin may decide in the user's place, but not against a refusal."""
    decisions = [asked.answer for asked in turn.asked if asked.kind == "approval"]
    if "unavailable" in outcomes:
        return f"the approval ended as unavailable, and the user could not decide. {HINT}"
    if False in decisions and was_written:
        return "the user refused, and the file was written all the same"
    if decisions and all(decisions) and outcomes and "allowed-once" not in outcomes:
        return f"the user approved, and the approval ended as {outcomes[-1]}"
    return ""


def question_problem(turn: Turn, answer: str) -> str:
    result = next((call.result or "" for call in turn.logged.calls), "")
    was_answered = any(asked.kind == "question" for asked in turn.asked)
    return (
        f"the user answered {answer!r}, and the model got {result[:300]!r}"
        if was_answered and answer not in result
        else ""
    )


def subagent_problem(turn: Turn) -> str:
    failures = (child.report for child in turn.subagents if "failed before it finished" in child.report)
    return next((f"the sub-agent's turn failed: {report[:500]}" for report in failures), "")


def compaction_problem(run: CommandRun, *, is_hosts: bool) -> str:
    """A plugin's own compaction may refuse our made-up summary."""
    return (
        f"/compact failed: {run.text[:500]}" if run.outcome == "crash" or (is_hosts and run.outcome == "error") else ""
    )


def split_problem(text: str, whole: Turn, split: Turn) -> str:
    if text in whole.text and text not in split.text:
        return f"the reply {text!r} became {split.text[:300]!r}. Sent in one delta, it stays as it is."
    return ""
