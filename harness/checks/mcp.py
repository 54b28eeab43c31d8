"""Did an MCP call really happen? The proof is a nonce that only the witness can make, followed from party to party."""

import json
from collections.abc import Mapping, Sequence

from harness.checks.result import Link, Result, chain, check, failed, inconclusive, link, passed
from harness.evidence.acp import OPENINGS, EngineTurn, Exchange, Frame, dig, sent
from harness.evidence.boot import RowState
from harness.evidence.model import ModelRequest
from harness.evidence.turn import Turn
from harness.evidence.witness import Testimony, is_offered
from harness.session_log import LoggedTurn

Requests = Sequence[ModelRequest] | None
"""None when the model is not the scripted one, so that nobody saw its requests."""

UNSEEN_MODEL = "the engine did not use the scripted model"
UNSEEN_REMEDY = "give the engine a recipe whose `env` or `files` point it at ${model.url}"


def configured(seen: Testimony, rows: Sequence[RowState]) -> Link:
    row = next((row for row in rows if row.id == seen.server), None)
    proof = f"row {row.id} is active" if row and row.phase == "active" else None
    return link("configured", proof, f"row {seen.server} is {row.phase or 'not imported' if row else 'missing'}")


def sent_to_engine(seen: Testimony, frames: Sequence[Frame], method: str = "session/new") -> Link:
    openings = sent(frames, method)
    proofs = [frame.ref for frame in openings if any(dig(each, "name") == seen.server for each in frame.servers)]
    instead = f'{openings[-1].ref} has no server "{seen.server}"' if openings else f"the engine got no {method}"
    return link(f"sent in {method}", proofs[-1] if proofs else None, instead)


def listed(seen: Testimony, by: str = "the engine") -> Link:
    refusals = seen.of("refused")
    instead = f'nobody asked "{seen.server}" for its tools'
    instead = f"{refusals[0].ref} refused the client: {refusals[0].detail}" if refusals else instead
    return link(f"listed by {by}", next((event.ref for event in seen.of("listed")), None), instead)


def offered(seen: Testimony, requests: Requests) -> Link:
    name = "offered to the model"
    if requests is None:
        return Link(name, "not observed", UNSEEN_MODEL)
    if not requests:
        return Link(name, "fail", "the model got no request")
    proof = requests[0].ref if is_offered(seen.server, requests[0]) else None
    return link(name, proof, f'{requests[0].ref} has {len(requests[0].tools)} tools, none from "{seen.server}"')


def called(seen: Testimony, exchange: Exchange | None = None) -> Link:
    instead = f'"{seen.server}" got no call'
    finished = [frame for call in exchange.calls for frame in call if _is_finished(frame)] if exchange else []
    if finished:
        instead += f", although {finished[-1].ref} reports a completed one"
    elif exchange:
        instead += f". The engine said: {exchange.text[:300]!r}"
    return link("called", next((event.ref for event in seen.of("called")), None), instead)


def returned(seen: Testimony, requests: Requests) -> Link:
    name = "nonce returned to the model"
    if requests is None:
        return Link(name, "not observed", UNSEEN_MODEL)
    results = [(request.ref, result.text) for request in requests for result in request.results]
    instead = f"{results[-1][0]} has the result {results[-1][1][:300]!r}" if results else "the model got no tool result"
    return link(name, next((ref for ref, text in results if _holds_nonce(seen, text)), None), instead)


def shown(seen: Testimony, exchange: Exchange | None) -> Link:
    calls = exchange.calls if exchange else []
    proofs = (frame.ref for call in calls for frame in call if _holds_nonce(seen, json.dumps(frame.update)))
    instead = "no update of a tool call holds the nonce" if calls else "the engine reported no tool call"
    return link("shown in ACP updates", next(proofs, None), instead)


def logged(seen: Testimony, turn: LoggedTurn | None) -> Link:
    calls = [call for outer in turn.calls for call in (outer, *outer.nested)] if turn else []
    paired = (call for call in calls if _holds_nonce(seen, call.result or "") and not call.is_error)
    proof = next((f"lines {call.line} and {call.result_line} of the session log" for call in paired), None)
    instead = f"the turn's last call, of {calls[-1].name}, has the result {calls[-1].result!r}" if calls else ""
    return link("paired in the stored log", proof, instead[:400] or "the stored turn has no tool call")


def engine_links(
    seen: Testimony, frames: Sequence[Frame], exchange: Exchange | None, requests: Requests, method: str = "session/new"
) -> list[Link]:
    """From the request that opened the session to the engine's updates."""
    assert method in OPENINGS
    handed_over = [sent_to_engine(seen, frames, method), listed(seen), offered(seen, requests)]
    return [*handed_over, called(seen, exchange), returned(seen, requests), shown(seen, exchange)]


@check("mcp.chain")
def engine_chain(seen: Testimony, frames: Sequence[Frame], turn: EngineTurn, method: str = "session/new") -> Result:
    return chain(engine_links(seen, frames, turn.exchange, turn.requests, method), "engine")


@check("mcp.chain")
def host_chain(seen: Testimony, rows: Sequence[RowState], turn: Turn, stored: LoggedTurn | None) -> Result:
    """The host's own MCP client. `stored` is the turn as the log on disk has it."""
    requests = turn.native_requests
    handed_over = [configured(seen, rows), listed(seen, "the host"), offered(seen, requests)]
    return chain([*handed_over, called(seen), returned(seen, requests), logged(seen, stored)])


@check("mcp.control")
def out_of_reach(seen: Testimony, requests: Requests) -> Result:
    """A session that was not given the server, and whose model tried to call it, got no nonce."""
    if calls := seen.of("called"):
        return failed(f'a session without "{seen.server}" called it ({calls[0].ref})')
    if offers := [request.ref for request in requests or [] if is_offered(seen.server, request)]:
        return failed(f'a session without "{seen.server}" was offered its tool ({offers[0]})')
    if requests is not None and not requests:
        return inconclusive("the control's model got no request, so it never tried", "mend the turn first")
    return passed(f'a session without "{seen.server}" could not call it')


@check("mcp.private")
def private(seen: Testimony, requests: Requests) -> Result:
    """The same, while another session of the engine's process does have the server."""
    return out_of_reach(seen, requests)


@check("mcp.own_config")
def not_in_config(server: str, files: Mapping[str, str]) -> Result:
    """The engine can know the server only from its client."""
    if naming := [name for name, text in files.items() if server in text]:
        return failed(f'the engine\'s own config names "{server}": {", ".join(naming)}')
    return passed(f'none of the engine\'s {len(files)} config files names "{server}"')


@check("mcp.first_prompt")
def offered_at_once(seen: Testimony, requests: Requests) -> Result:
    """A prompt sent as soon as the session exists has the session's tools."""
    if requests is None:
        return passed("the first prompt called the tool") if seen.nonces else inconclusive(UNSEEN_MODEL, UNSEEN_REMEDY)
    offer = offered(seen, requests)
    if offer.state == "ok":
        return passed(f"the first prompt had the tool ({offer.detail})")
    return failed(f"the first prompt came too soon for the tool: {offer.detail}")


def _is_finished(frame: Frame) -> bool:
    return frame.update.get("status") == "completed"


def _holds_nonce(seen: Testimony, text: str) -> bool:
    return any(nonce in text for nonce in seen.nonces)
