"""All that ACP carries gets through the bridge, or is reported as absent."""

import pytest

from harness.plans.bridge import carried

pytestmark = [pytest.mark.e2e, pytest.mark.dsh_bridge_needs]


async def test_in_turns(dsh_bridge_plan):
    await dsh_bridge_plan(carried.in_turns)


async def test_the_engines_stop_and_start(dsh_bridge_plan):
    await dsh_bridge_plan(carried.stop_and_start)
