"""Give MCP witnesses to a bridge through DSH's store of connections."""

from typing import TYPE_CHECKING, Any

from pydantic import Field, JsonValue

from harness.checks import connectors
from harness.drivers.host.connectors import STORE, connection, store_of
from harness.drivers.host.home import write_files
from harness.drivers.witness import server
from harness.steps.context import Context
from harness.steps.engine import frames_of
from harness.steps.keys import Name
from harness.steps.step import TrialStep
from harness.steps.witness import Transport
from harness.system.documents import Section
from harness.system.placeholders import fill

if TYPE_CHECKING:
    pass


class Connection(Section):
    """An entry of the connector store."""

    transport: Transport
    """That of the witness behind it."""
    stored_with: dict[str, JsonValue] = Field(default_factory=dict)
    """Other fields of the entry. ${token} stands for the witness's token."""
    withheld: bool = False
    """Whether the bridge must keep it from the engine."""


class Connect(TrialStep):
    """Fill DSH's store of MCP connections with witnesses, for the rest of the scenario."""

    verb = "connect"
    connect: dict[Name, Connection]
    """Key in the store -> entry."""

    async def take(self, context: Context) -> None:
        connected, entries = context.connected, {}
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


class Forwarded(TrialStep):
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
        connected, frames = context.connected, frames_of(context)
        if context.track.resumed:
            context.expect(connectors.forwarded_again(frames, connected.wanted, connected.withheld))
        else:
            result = connectors.forwarded(frames, connected.wanted, connected.withheld, promised=self.promised)
            cause = f"The config switches MCP off by {self.switched_off_by}. If it should, add mcp to `bridge.without`."
            context.expect(result.saying(cause if self.switched_off_by else ""))
