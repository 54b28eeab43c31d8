"""Give MCP witnesses to a bridge, and follow a nonce from party to party."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, JsonValue

from harness.checks import connectors, mcp, page, routing
from harness.checks.result import Result, chain
from harness.drivers.host.connectors import STORE, connection, store_of
from harness.drivers.host.home import write_files
from harness.evidence.acp import OPENINGS, sent
from harness.steps.context import Context, missing
from harness.steps.engine import Conversation, EngineTurn, frames_of
from harness.steps.keys import Name, one_of
from harness.steps.step import Step
from harness.system.documents import Section
from harness.system.placeholders import fill

if TYPE_CHECKING:
    from harness.drivers.witness import server

Transport = Annotated[Literal["stdio", "http", "sse"], one_of("stdio", "http", "sse")]


@dataclass
class Connected:
    """What `connect` put into the store: a witness for each transport, and what the engine must and must not get."""

    witnesses: dict[str, "server.Witness"] = field(default_factory=dict)
    wanted: list[dict[str, Any]] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)


class Connection(Section):
    """An entry of the connector store."""

    transport: Transport
    """That of the witness behind it."""
    stored_with: dict[str, JsonValue] = Field(default_factory=dict)
    """Other fields of the entry. ${token} stands for the witness's token."""
    withheld: bool = False
    """Whether the bridge must keep it from the engine."""


class Connect(Step):
    """Fill DSH's store of MCP connections with witnesses, for the rest of the scenario."""

    verb = "connect"
    connect: dict[Name, Connection]
    """Key in the store -> entry."""

    async def take(self, context: Context) -> None:
        connected, entries = context.state(Connected), {}
        for key, each in self.connect.items():
            if each.transport not in connected.witnesses:
                connected.witnesses[each.transport] = await context.rig.witness(each.transport)
            witness = connected.witnesses[each.transport]
            entries[key] = entry = connection(witness, **fill(each.stored_with, {"token": witness.token}))
            if each.withheld:
                connected.withheld.append(entry["serverName"])
            else:
                connected.wanted.append(_for_acp(witness, entry))
        path = context.rig.home.dsh / STORE
        if path.exists():
            context.cleanup.callback(path.write_bytes, path.read_bytes())
        else:
            context.cleanup.callback(path.unlink)
        write_files(context.rig.home.dsh, store_of(entries))


def _for_acp(witness: "server.Witness", entry: dict[str, Any]) -> dict[str, Any]:
    wanted = witness.for_acp() | {"name": entry["serverName"]}
    for name, value in entry.get("headers", {}).items():
        if name.lower() != "authorization":
            wanted["headers"].append({"name": name, "value": value})
    return wanted


class Forwarded(Step):
    """The engine got the servers of `connect` with its latest session, new or loaded."""

    verb = "forwarded"
    needs = "session"
    only_looks = True
    forwarded: None = None
    promised: bool = True
    """With false, a bridge that passes on none is inconclusive."""
    switched_off_by: str = ""
    """The setting that would explain a failure."""

    async def take(self, context: Context) -> None:
        connected, frames = context.state(Connected), frames_of(context)
        if context.track.resumed:
            context.expect(connectors.forwarded_again(frames, connected.wanted, connected.withheld))
        else:
            result = connectors.forwarded(frames, connected.wanted, connected.withheld, promised=self.promised)
            cause = f"The config switches MCP off by {self.switched_off_by}. If it should, add mcp to `bridge.without`."
            context.expect(result.saying(cause if self.switched_off_by else ""))


class Witness(EngineTurn):
    """Run a turn in which the model calls the MCP witness, and follow its nonce from party to party."""

    verb = "witness"
    witness: Transport | None = None
    """That of `connect` with this transport. Default: the one that ${witness.url} and the like name."""

    async def take(self, context: Context) -> None:
        if not self.witness:
            context.expect(await _ask_own_witness(context))
            return
        witness = context.state(Connected).witnesses.get(self.witness) or missing("a witness from `connect`")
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
