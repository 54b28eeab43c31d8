"""An engine's process, and the sessions in it, from its start to its end."""

import json
from collections.abc import Sequence

from harness.checks.carried.absence import absent
from harness.checks.result import Result, check, failed, inconclusive, passed
from harness.checks.routing import engine_answered, last_words, same_engine_session
from harness.evidence.acp import LOGIN_REQUIRED, Frame, dig, sent
from harness.evidence.relayed import Relayed, exchange_of
from harness.evidence.turn import Turn

CONVERSATION_ROWS = ("assistant/message", "tool/call", "tool/result")
REPLAY = "An engine replays the history before it answers session/load. Ignore those updates."


@check("bridge.start")
def survived_start(turn: Turn, frames: Sequence[Frame]) -> Result:
    """For the first turn of an engine that is slow to start, prints a banner and floods stderr."""
    return _in_that_case(engine_answered(turn, frames), "the engine was slow to start, and noisy on stdout and stderr")


@check("bridge.revival")
def revived(before: Turn, after: Turn, frames: Sequence[Frame]) -> Result:
    """After its death the engine is started again, and given the session that it had."""
    answered = engine_answered(after, frames)
    return _in_that_case(answered and same_engine_session(before, after, frames), "the engine died in the turn before")


@check("bridge.login")
def logged_in(frames: Sequence[Frame], turn: Turn | None, refusal: str = "") -> Result:
    """The bridge calls `authenticate`, or else passes the demand on. `refusal` is why there was no turn."""
    demands = [frame for frame in frames if frame.sender == "engine" and frame.error_code == LOGIN_REQUIRED]
    if not demands and not (turn and exchange_of(turn, frames)):
        return inconclusive("the engine was never asked for a session", "mend what routing.engine reports first")
    if turn and (answered := engine_answered(turn, frames)).ok:
        return passed("the engine, which demands authenticate, answered")
    told = f"{turn.text} {turn.logged.error}".strip() if turn and not turn.native_requests else refusal
    if told and not sent(frames, "authenticate"):
        return absent(f"the bridge does not call authenticate, and tells the user: {told[:200]}")
    outcome = answered if turn else failed(refusal)
    return _in_that_case(outcome, "the engine demanded a login, so call authenticate or tell the user")


def _in_that_case(result: Result, circumstance: str) -> Result:
    return result if result.ok else failed(f"{circumstance}: {result.message}", "plugin")


@check("resume.replay")
def not_replayed(before: Turn, after: Relayed) -> Result:
    """The log has the earlier turn already, even if the engine sends it again for `session/load`."""
    old, new = exchange_of(before, after.frames), after.exchange
    if not old or not new:
        return inconclusive("one of the two turns reached no engine", "mend what routing.engine reports first")
    said_anew = json.dumps([frame.update for frame in new.frames], ensure_ascii=False) + new.text + after.turn.prompt
    earlier = {"answer": last_words(old).strip(), "prompt": before.prompt}
    was_loaded = any(frame.time >= before.ended for frame in sent(after.frames, "session/load"))
    for row in after.rows:
        if row.get("type") in CONVERSATION_ROWS or dig(row, "data", "source", "kind") == "user":
            stored = json.dumps(row, ensure_ascii=False)
            for what, text in earlier.items():
                if text not in said_anew and json.dumps(text, ensure_ascii=False)[1:-1] in stored:
                    twice = f"the earlier {what} {text[:100]!r} is stored twice: again in {row['type']} {row['seq']}"
                    return failed(twice, "plugin").saying(REPLAY if was_loaded else "")
    return passed("nothing of the earlier turn is stored a second time")


@check("bridge.sessions")
def kept_apart(turns: Sequence[Relayed], marks: Sequence[str]) -> Result:
    """Turns that ran at the same time, each in a session of its own. All that the engine sent in one holds its mark."""
    for seen, own in zip(turns, marks, strict=True):
        logged = json.dumps(seen.rows, ensure_ascii=False)
        if foreign := [mark for mark in marks if mark != own and mark in logged]:
            crossed = f"{seen.turn.session} shows what the engine sent to the other ({foreign[0]})"
            return failed(f"two sessions at once were crossed: {crossed}", "plugin")
    places = [(seen.exchange.request.pid, seen.exchange.session) for seen in turns if seen.exchange]
    if len(set(places)) < len(places):
        return failed(f"two sessions share the engine's session {places[0][1]}, so each knows the other's", "plugin")
    for seen in turns:
        if not (answered := engine_answered(seen.turn, seen.frames)).ok:
            return _in_that_case(answered, "with two sessions at once")
    return passed(f"{len(turns)} sessions had a turn at once, and each got its own answer alone")


@check("bridge.shutdown")
def none_left(engines_left: int) -> Result:
    if engines_left:
        cause = "Some engines do not exit when their stdin closes. End the process when the plugin is disposed."
        return failed(f"{engines_left} engine process(es) outlived the host and were left running\n{cause}", "plugin")
    return passed("no engine process outlived the host")
