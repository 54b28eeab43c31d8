"""Give MCP witnesses to a bridge, and follow a nonce from party to party."""

from typing import TYPE_CHECKING, Annotated, Literal

from harness.checks import connectors, mcp, page, routing
from harness.checks.result import Result, chain
from harness.evidence.acp import OPENINGS, sent
from harness.steps.context import Context, missing
from harness.steps.engine import Conversation, EngineTurn, frames_of
from harness.steps.keys import one_of

if TYPE_CHECKING:
    pass

Transport = Annotated[Literal["stdio", "http", "sse"], one_of("stdio", "http", "sse")]


class Witness(EngineTurn):
    """Run a turn in which the model calls the MCP witness, and follow its nonce from party to party."""

    verb = "witness"
    witness: Transport | None = None
    """With no value, the model calls the server that `${witness.url}` and the like name.

    With a transport, it calls the one that the bridge suite has put into the connector store.
    """

    async def take(self, context: Context) -> None:
        if not self.witness:
            context.expect(await _ask_own_witness(context))
            return
        witness = context.connected.witnesses.get(self.witness) or missing("a witness from `connect`")
        turn = await context.rig.engine.ask(Conversation(context, self.in_page), witness)
        stored = await context.track.session.stored_log()
        context.expect(connectors.whole_chain(witness.testimony(turn.started), frames_of(context), turn, stored))
        if self.in_page:
            context.expect(page.shows(await context.page.sighting(witness.testimony().nonces[-1])))


async def _ask_own_witness(context: Context) -> Result:
    """Only a call made in this turn counts."""
    rig, track = context.rig, context.track
    witness, session = rig.own_witness, track.session
    asked = await (rig.engine.ask(session, witness) if hasattr(rig, "engine") else witness.ask(session))
    track.add(asked)
    seen, frames = witness.testimony(since=asked.started), frames_of(context)
    stored = (await session.stored_log()).turn_with(asked.prompt)
    if not (exchange := routing.exchange_of(asked, frames)):
        return mcp.host_chain(seen, await rig.rows(), asked, stored)
    # What counts is how the engine process that got the prompt was given this session.
    pid = exchange.request.pid
    own = [frame for frame in frames if frame.pid == pid and frame.session in ("", exchange.session)]
    method = next((frame.method for frame in reversed(sent(own, *OPENINGS[1:]))), OPENINGS[0])
    links = [*mcp.engine_links(seen, own, exchange, asked.requests, method), mcp.logged(seen, stored)]
    return chain(links).named("mcp.chain")
