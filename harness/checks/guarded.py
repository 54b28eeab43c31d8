"""Did the guard bring a failure about? Then it shows nothing against the plugin."""

from collections.abc import Sequence

from harness.checks.judge import error_behind, is_slip, nature_of
from harness.checks.result import Result, inconclusive
from harness.evidence.contribution import Thrown
from harness.evidence.guard import MARK, Outside, allowing

STARTS = ("boot.ready", "boot.rows", "resume.boot", "reload.comes_back")
TURN = "turn.ending"
HOST_DIED = "the host exited with code"
MOST_NAMED = 5


def held_back(result: Result, outside: Sequence[Outside], thrown: Sequence[Thrown]) -> Result:
    """Make a failure inconclusive if the guard caused it. The records are those since the host's latest start."""
    if result.verdict != "fail" or not (causes := causes_of(result, outside, thrown)):
        return result
    named = "; ".join(list(dict.fromkeys(each.what for each in causes))[:MOST_NAMED])
    cause = f"the guard held back what this needs: {named}\n{result.message}"
    remedy = "do without that signal"
    if lines := allowing(causes):
        remedy = "\n".join(["if made-up input can do no harm there, add this to dsh-e2e.yaml:", *lines])
    return inconclusive(cause, remedy, "environment").named(result.id)


def causes_of(result: Result, outside: Sequence[Outside], thrown: Sequence[Thrown]) -> list[Outside]:
    """The stops that have a part in a failure.

    One that merely came before it has none, and neither has one whose service we have answered for since.
    """
    answered = {each.target: each.time for each in outside if each.outcome == "canned"}
    in_host = [
        each
        for each in outside
        if each.may_be_our_doing and not each.resource and each.time > answered.get(each.target, 0)
    ]
    if marked := [each for each in in_host if f"{MARK}: {each.kind} {each.target}" in result.message]:
        return marked
    if result.id.startswith("page."):
        needed = ("script", "fetch", "xhr") if result.id == "page.boots" else ("script",)
        return [each for each in outside if each.is_stop and each.resource in needed]
    if result.id not in (*STARTS, TURN):
        return []
    if result.id in STARTS and result.symptom == "timeout":
        return [each for each in in_host if each.is_stop]
    # A plugin may catch our error and throw one of its own. A mistake in its code is none of those.
    shown = [
        each
        for each in thrown
        if each.fate != "caught" and each.message and each.message.partition("\n")[0][:200] in result.message
    ]
    if any(nature_of(error) in ("mistake", "lack") for error in shown):
        return []
    if not shown and HOST_DIED in result.message:
        return [] if error_behind(result.message, filter(is_slip, thrown)) else in_host
    if not shown:
        return [each for each in in_host if _is_hosts_part(each, result)]
    return [each for each in in_host if any(_leads_to(each, error) for error in shown)]


def _is_hosts_part(stop: Outside, result: Result) -> bool:
    """Whether it befell the host's request to a model in a turn that failed, or the host's module of a dead row."""
    if result.id == TURN:
        return stop.through.startswith("dsh-llm")
    return f"(@deepseek-ai/{stop.through}) did not start" in result.message


def _leads_to(stop: Outside, error: Thrown) -> bool:
    return stop.time <= error.time and stop.plugin in ("", error.plugin)
