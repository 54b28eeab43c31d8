"""Does the host get through what hooks listen for? A plugin may change the outcome on purpose, so little is wrong."""

from collections import Counter
from collections.abc import Mapping, Sequence

from harness.checks import judge
from harness.checks.contributions import PASS_IT_ON
from harness.checks.result import Result, check, essence, failed, passed
from harness.evidence.contribution import Thrown, Use
from harness.evidence.turn import CommandRun, Turn

UNLESS_THROWN = "The host threw this, most likely over what a listener had given it."
# A short note at every step of every turn, such as the time, is meant.
SHORT_NOTE = 200


@check("hooks.occasion")
def got_through(occasion: str, turn: Turn, errors: Sequence[Thrown], *, may_fail: bool = False) -> Result:
    """Neither the turn nor a call ended in a slip among these `errors`. Unless it `may_fail`, it ended in no other."""
    logged, slips = turn.logged, list(filter(judge.is_slip, errors))
    ending = f"the turn ended as error: {logged.error}" if logged.ending == "error" else ""
    for problem in (*(f"{call.name} failed with: {call.result}" for call in logged.calls if call.is_error), ending):
        if slip := judge.error_behind(problem, slips):
            return failed("\n".join([f"{occasion}: {problem[:600]}", *[UNLESS_THROWN] * (slip.thrower == "host")]))
    if ending and not may_fail:
        return failed(f"{occasion}: {ending[:600]}").caused_by(logged.error).about(essence(logged.error))
    return passed(f"{occasion}: the turn ended as {logged.ending}")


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
        return f"the approval ended as unavailable, and the user could not decide. {PASS_IT_ON}"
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


def crossed_text(turns: Mapping[str, Turn]) -> str:
    """Where a session's turn holds another's nonce. Each turn is under the nonce of its own prompt and reply."""
    for nonce, turn in turns.items():
        shown = (line for request in turn.native_requests for line in request.text.splitlines())
        lines = [*(("reply", line) for line in turn.text.splitlines()), *(("request", line) for line in shown)]
        for where, line in lines:
            if any(other in line for other in turns if other != nonce):
                return f"the {where} of one session holds the words of the other: {line[:200]!r}"
    return ""


def piling_up(added: Sequence[Sequence[Use]], steps: int) -> tuple[Use, int] | None:
    """What is added to the conversation at nearly every step of a stretch, and the index of that stretch.

    `added` has what plugins added in each stretch of so many `steps`. In the first, the context was nearly empty.
    """

    def key(use: Use) -> tuple[str, str, str]:
        return use.kind, use.name, essence(use.value)

    for index, stretch in enumerate(added):
        counts, usual = Counter(map(key, stretch)), Counter(each[:2] for each in map(key, added[0]))
        for use in (each for each in stretch if counts[key(each)] >= steps - 1):
            if usual[use.kind, use.name] < steps - 1 or len(use.value) > SHORT_NOTE:
                return use, index
    return None
