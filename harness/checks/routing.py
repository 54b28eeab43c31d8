"""Who answered a turn? The proof is the tap's journal, the model's journal and the session's log.

`frames` is the whole of the tap's journal. A bridge's own word is never asked.
"""

from collections.abc import Sequence

from harness.checks.result import Link, Result, chain, check, failed, inconclusive, link, passed
from harness.evidence.acp import INVALID_PARAMS, OPENINGS, Exchange, Frame, dig, reply_to, sent, updates
from harness.evidence.relayed import exchange_of as exchange_of
from harness.evidence.turn import Turn
from harness.session_log import LoggedTurn, SessionLog
from harness.session_log.values import text_of
from harness.system.errors import Owner


def stored_turn(turn: Turn, log: SessionLog) -> LoggedTurn | None:
    """Found by its number, as a bridge may log the prompt before it opens the turn."""
    return next((each for each in reversed(log.turns) if each.number == turn.logged.number), None)


def how_it_ended(turn: Turn) -> str:
    logged = turn.logged
    return f"turn {logged.number} ended as {logged.ending}" + (f": {logged.error}" if logged.error else "")


def first_broken(links: Sequence[Link]) -> str:
    return next((each.name for each in links if each.state == "fail"), "")


@check("routing.engine")
def engine_answered(turn: Turn, frames: Sequence[Frame]) -> Result:
    """The engine got the prompt, the native model did not, and the session holds the engine's answer."""
    exchange = exchange_of(turn, frames)
    said = last_words(exchange) if exchange else ""
    links = [
        *reached_engine(turn, frames),
        _answered(exchange, said, frames),
        link(
            "shown in the session",
            f"turn {turn.logged.number}" if squeezed(said) in squeezed(turn.text) else None,
            f"the engine said {said[:300]!r}, and the session has {turn.text[:300]!r}",
        ),
        link(
            "completed", f"turn {turn.logged.number}" if turn.logged.ending == "completed" else None, how_it_ended(turn)
        ),
    ]
    return chain(links, _blame(links, exchange, frames))


def reached_engine(turn: Turn, frames: Sequence[Frame]) -> list[Link]:
    exchange, native = exchange_of(turn, frames), turn.native_requests
    instead = f"the native model answered ({native[0].ref})" if native else how_it_ended(turn)
    return [
        link(
            "sent to the engine",
            exchange.request.ref if exchange else None,
            f"{instead}, under the preset {turn.preset}; {_state_of_engine(turn, frames)}",
        ),
        link("kept from the native model", None if native else "no request from the host", f"{instead} as well"),
    ]


@check("routing.native")
def stayed_native(turn: Turn, frames: Sequence[Frame]) -> Result:
    """The host's own model answered, and no engine saw the prompt."""
    if exchange := exchange_of(turn, frames):
        return failed(f"a session with the preset {turn.preset} went to the engine ({exchange.request.ref})", "plugin")
    if not turn.native_requests:
        return failed(f"no model was asked under the preset {turn.preset}; {how_it_ended(turn)}", "plugin")
    if turn.logged.ending != "completed":
        return failed(f"the native model was asked, but {how_it_ended(turn)}")
    return passed(f"the native model answered ({turn.native_requests[0].ref}), and no engine saw the prompt")


@check("routing.switch")
def engine_changed(switched: Turn, first: Turn, second: Turn, frames: Sequence[Frame]) -> Result:
    """A session switched from one engine to another is not served by the first. The controls were never switched."""
    ours, old, new = (exchange_of(turn, frames) for turn in (switched, first, second))
    if not ours or not old or not new:
        return inconclusive("not all three turns reached an engine", "mend what routing.engine reports first")
    if ours.request.pid == old.request.pid != new.request.pid:
        where = f"the engine process of {first.preset} ({ours.request.ref})"
        return failed(f"after the switch to {second.preset}, the prompt still went to {where}", "plugin")
    return passed(f"after the switch to {second.preset}, the prompt went to its engine ({ours.request.ref})")


@check("resume.engine")
def engine_answered_again(turn: Turn, frames: Sequence[Frame]) -> Result:
    return engine_answered(turn, frames)


@check("resume.native")
def stayed_native_again(turn: Turn, frames: Sequence[Frame]) -> Result:
    return stayed_native(turn, frames)


@check("resume.engine_session")
def same_engine_session(before: Turn, after: Turn, frames: Sequence[Frame]) -> Result:
    """After a restart the engine is given its old session, and its model is shown the earlier turn."""
    old, new = exchange_of(before, frames), exchange_of(after, frames)
    if not old or not new:
        return inconclusive("one of the two turns reached no engine", "mend what routing.engine reports first")
    since = [frame for frame in frames if frame.time >= before.ended]
    load = next((frame for frame in reversed(sent(since, *OPENINGS[1:])) if frame.session == old.session), None)
    reply = reply_to(load, since) if load else None
    links = [
        link(
            "given its old session",
            load.ref if load else None,
            f"the engine got no session/load or session/resume for {old.session}; "
            f"the prompt went to {new.session} ({new.request.ref})",
        ),
        link("loaded by the engine", reply.ref if reply and "result" in reply.message else None, _refusal(reply)),
        link(
            "prompted in that session",
            new.request.ref if new.session == old.session else None,
            f"{new.request.ref} names {new.session}, not {old.session}",
        ),
        _remembered(before, after),
    ]
    is_malformed = reply is not None and reply.error_code == INVALID_PARAMS
    blames: dict[str, Owner] = {
        "loaded by the engine": "plugin" if is_malformed or not reply else "engine",
        "remembered": "engine",
    }
    return chain(links, blames.get(first_broken(links), "plugin"))


@check("log.turn_stored")
def turn_stored(turn: Turn, log: SessionLog, frames: Sequence[Frame]) -> Result:
    """The log on disk holds the turn that the live session showed, and that turn had a tool call to get wrong."""
    stored, exchange = stored_turn(turn, log), exchange_of(turn, frames)
    prompts = (text_of(dig(row, "data", "content")) for row in log.rows if row.get("type") == "user/message")
    live = f"{how_it_ended(turn)} in the live session, but the log on disk"
    blame: Owner = "plugin" if exchange else "unknown"
    if stored is None or not any(turn.prompt in text for text in prompts):
        return failed(f"{live} lacks {'its prompt' if stored else 'that turn'}", blame)
    if (stored.text, stored.ending) != (turn.text, turn.logged.ending):
        return failed(f"{live} has it as {stored.ending}, with {stored.text[:300]!r}", blame)
    if exchange and exchange.stop_reason == "end_turn" and not exchange.calls:
        return inconclusive("the engine reported no tool call in this turn", "see `read_call` in its recipe", "engine")
    return passed(f"the log on disk has the turn at line {stored.line}, with {len(stored.calls)} tool call(s)")


def _remembered(before: Turn, after: Turn) -> Link:
    if not (request := next((request for request in after.requests if request.party == "engine"), None)):
        return Link("remembered", "not observed", "the engine did not use the scripted model")
    proof = request.ref if request.mentions(before.prompt, "user") else None
    return link("remembered", proof, f"{request.ref} lacks the earlier prompt")


def _answered(exchange: Exchange | None, said: str, frames: Sequence[Frame]) -> Link:
    name = "answered by the engine"
    if not exchange or not exchange.reply:
        exit_ = _exit_after(exchange.request, frames) if exchange else None
        return Link(name, "fail", _exited(exit_) if exit_ else "the turn ended before the engine had answered")
    if exchange.stop_reason is None:
        return Link(name, "fail", _refusal(exchange.reply))
    return link(
        name, exchange.reply.ref if said.strip() else None, f"it stopped with {exchange.stop_reason} and no text"
    )


def _blame(links: Sequence[Link], exchange: Exchange | None, frames: Sequence[Frame]) -> Owner:
    if any(frame.sender == "engine" and frame.error_code == INVALID_PARAMS for frame in frames[-3:]):
        return "plugin"
    if exchange and first_broken(links) == "answered by the engine":
        return "engine" if exchange.reply or _exit_after(exchange.request, frames) else "plugin"
    # An engine that refused a request or died by itself may be why the bridge had nowhere to send the prompt.
    engine_failed = any(frame.code or (frame.sender == "engine" and "error" in frame.message) for frame in frames[-3:])
    return "unknown" if not exchange and engine_failed else "plugin"


def _state_of_engine(turn: Turn, frames: Sequence[Frame]) -> str:
    """How far the bridge got with the engine since the last prompt that it sent."""
    frames = [frame for frame in frames if frame.time <= turn.ended]
    since = frames[max((at + 1 for at, frame in enumerate(frames) if frame.method == "session/prompt"), default=0) :]
    if not (requests := sent(since, "initialize", *OPENINGS)):
        unstarted = next((frame for frame in since if frame.event == "exit" and frame.text), None)
        return _exited(unstarted) if unstarted else "the engine got no request for this session"
    last = requests[-1]
    if not (reply := reply_to(last, since)):
        exit_ = _exit_after(last, since)
        return f"{last.method} ({last.ref}) got no answer" + (f": {_exited(exit_)}" if exit_ else "")
    if "error" in reply.message:
        return f"{last.method} failed: {_refusal(reply)}"
    return f"the engine answered {last.method} ({reply.ref}) and then got no prompt"


def _exit_after(request: Frame, frames: Sequence[Frame]) -> Frame | None:
    return next((frame for frame in frames if frame.event == "exit" and frame.pid == request.pid), None)


def _exited(exit_: Frame) -> str:
    return f"the engine exited with code {exit_.code} ({exit_.ref}) {exit_.text}".strip()


def _refusal(reply: Frame | None) -> str:
    if reply is None:
        return "the engine did not answer"
    return f"the engine answered {reply.error_words or reply.message!r} ({reply.ref})"


def last_words(exchange: Exchange) -> str:
    """What the engine said after its last tool call. A bridge need not keep what came before."""
    texts: list[str] = []
    for frame in updates(exchange.frames, "agent_message_chunk", "tool_call"):
        if frame.update["sessionUpdate"] == "tool_call":
            texts.clear()
        else:
            texts.append(str(dig(frame.update, "content", "text") or ""))
    return "".join(texts)


def squeezed(text: str) -> str:
    """A bridge may split a text into blocks, or trim it."""
    return "".join(text.split())
