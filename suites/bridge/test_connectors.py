"""The MCP servers of storages/mcp_connector.json reach the engine as ACP wants them."""

import pytest

from harness.plans.bridge import connectors

pytestmark = pytest.mark.e2e
needs = pytest.mark.dsh_bridge_needs


@needs("mcp")
async def test_the_store_reaches_new_and_loaded_sessions(dsh_bridge_plan):
    await dsh_bridge_plan(connectors.store)


@needs("mcp", "mcp-filters")
async def test_an_engine_set_to_none_gets_no_server(dsh_bridge_plan):
    await dsh_bridge_plan(connectors.none)


@needs("mcp", "mcp-filters", config={"mcp": connectors.FILTERS})
async def test_include_and_exclude_match_every_alias(dsh_bridge_plan):
    await dsh_bridge_plan(connectors.filters)
