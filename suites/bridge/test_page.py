"""The bridge as a user meets it: in the real page."""

import pytest

from harness import checks
from harness.drivers.host.connectors import connection

pytestmark = pytest.mark.e2e
needs = pytest.mark.dsh_bridge_needs


@needs()
async def test_the_picked_preset_reaches_the_engine_and_its_death_shows(dsh_bridge):
    page = await dsh_bridge.picked_page()
    turn = await dsh_bridge.tool_turn(page)
    dsh_bridge.expect(checks.routing.engine_answered(turn, dsh_bridge.frames))
    dsh_bridge.expect(checks.page.shows(await page.sighting(turn.text.splitlines()[-1])))

    dsh_bridge.misbehave("dies")
    turn = await dsh_bridge.tool_turn(page)
    dsh_bridge.expect(checks.bridge.error_shown(turn, dsh_bridge.frames))
    dsh_bridge.expect(checks.page.shows(await page.sighting(turn.logged.error.splitlines()[0])))


@needs("mcp", any_engine=True)
async def test_from_the_page_to_the_witness_and_the_export(dsh_bridge):
    """Page, host, bridge, engine, witness and export. `--engine omp --engine opencode` runs it with real engines."""
    witness = await dsh_bridge.dsh.witness("stdio")
    dsh_bridge.connect({"a": connection(witness)})
    page = await dsh_bridge.picked_page()
    turn = await dsh_bridge.tool_turn(page)
    dsh_bridge.expect(checks.routing.engine_answered(turn, dsh_bridge.frames))
    promised = bool(dsh_bridge.keys.contract)
    dsh_bridge.expect(checks.bridge_mcp.forwarded(dsh_bridge.frames, [witness.for_acp()], promised=promised))

    dsh_bridge.expect(await dsh_bridge.chain(page, witness))
    dsh_bridge.expect(checks.page.shows(await page.sighting(witness.testimony().nonces[-1])))
    dsh_bridge.expect(checks.export.downloads(await page.download_log()))
