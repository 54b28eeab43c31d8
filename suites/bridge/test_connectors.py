"""The MCP servers of storages/mcp_connector.json reach the engine as ACP wants them."""

import pytest

from harness import checks
from harness.drivers.host.connectors import connection

pytestmark = pytest.mark.e2e
needs = pytest.mark.dsh_bridge_needs

ALIASES = ("key", "name", "serverName", "serverKey", "connectorId")
FILTERS = {"include": ["both", *(f"in-{alias}" for alias in ALIASES)], "exclude": [f"out-{alias}" for alias in ALIASES]}


@needs("mcp")
async def test_the_store_reaches_new_and_loaded_sessions(dsh_bridge):
    stdio, http, sse = [await dsh_bridge.dsh.witness(transport) for transport in ("stdio", "http", "sse")]
    own_header = {"authorization": f"Bearer {sse.token}", "X-Team": "e2e"}
    dsh_bridge.connect(
        {
            "a": connection(stdio),
            "b": connection(http),
            "c": connection(sse, headers=own_header, auth={"mode": "bearer", "bearerToken": "overruled-by-the-header"}),
            "d": connection(http, serverName="switched-off", enabled=False),
        }
    )
    wanted = [stdio.for_acp(), http.for_acp(), sse.for_acp()]
    wanted[2]["headers"].append({"name": "X-Team", "value": own_header["X-Team"]})

    session = await dsh_bridge.session()
    await dsh_bridge.tool_turn(session)
    promised = bool(dsh_bridge.keys.contract)
    dsh_bridge.expect(checks.bridge_mcp.forwarded(dsh_bridge.frames, wanted, ["switched-off"], promised=promised))
    for witness in (stdio, http, sse):
        dsh_bridge.expect(await dsh_bridge.chain(session, witness))

    await dsh_bridge.restart()
    await dsh_bridge.tool_turn(session)
    dsh_bridge.expect(checks.bridge_mcp.forwarded_again(dsh_bridge.frames, wanted, ["switched-off"]))
    dsh_bridge.expect(await dsh_bridge.chain(session, stdio))


@needs("mcp", "mcp-filters")
async def test_an_engine_set_to_none_gets_no_server(dsh_bridge):
    witness = await dsh_bridge.dsh.witness("http")
    dsh_bridge.connect({"a": connection(witness)})
    await dsh_bridge.tool_turn(await dsh_bridge.session(dsh_bridge.subject.no_mcp_preset))
    dsh_bridge.expect(checks.bridge_mcp.forwarded(dsh_bridge.frames, [], [witness.name]))


@needs("mcp", "mcp-filters", config={"mcp": FILTERS})
async def test_include_and_exclude_match_every_alias(dsh_bridge):
    witness = await dsh_bridge.dsh.witness("http")
    dsh_bridge.misbehave("ignores-servers")  # Only what it is handed matters here.
    store, wanted, withheld = {"unlisted": connection(witness, serverName="unlisted")}, [], ["unlisted"]
    for alias in ALIASES:
        included = connection(witness, **{"serverName": f"kept-{alias}", alias: f"in-{alias}"})
        # `include` names this one too, and `exclude` wins.
        other_alias = "serverKey" if alias == "name" else "name"
        excluded = connection(witness, **{"serverName": f"left-{alias}", other_alias: "both", alias: f"out-{alias}"})
        store |= {each.pop("key", f"id-{each['serverName']}"): each for each in (included, excluded)}
        wanted.append(witness.for_acp() | {"name": included["serverName"]})
        withheld.append(excluded["serverName"])
    dsh_bridge.connect(store)

    await dsh_bridge.tool_turn(await dsh_bridge.session())
    dsh_bridge.expect(checks.bridge_mcp.forwarded(dsh_bridge.frames, wanted, withheld))
