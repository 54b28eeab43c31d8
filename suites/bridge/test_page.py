"""The bridge as a user meets it: in the real page."""

import pytest

from harness.plans.bridge import connectors, features

pytestmark = pytest.mark.e2e
needs = pytest.mark.dsh_bridge_needs


@needs()
async def test_the_picked_preset_reaches_the_engine_and_its_death_shows(dsh_bridge_plan):
    await dsh_bridge_plan(features.picker_and_death)


@needs("mcp", any_engine=True)
async def test_from_the_page_to_the_witness_and_the_export(dsh_bridge_plan):
    """Page, host, bridge, engine, witness and export. `--engine omp --engine opencode` runs it with real engines."""
    await dsh_bridge_plan(connectors.from_the_page)
