"""What a bridge's preset brings with it, and what switching it on a blank session does."""

import pytest

from harness.plans.bridge import features

pytestmark = [pytest.mark.e2e, pytest.mark.dsh_bridge_needs]
needs = pytest.mark.dsh_bridge_needs


@needs("tools")
async def test_the_preset_has_the_hosts_tools(dsh_bridge_plan):
    await dsh_bridge_plan(features.tools)


@needs("second-engine")
async def test_a_switch_to_a_second_engine(dsh_bridge_plan):
    await dsh_bridge_plan(features.second_engine)


async def test_a_switch_back_to_the_native_loop(dsh_bridge_plan):
    await dsh_bridge_plan(features.back_to_native)


@needs("commands")
async def test_the_engines_commands_are_captured(dsh_bridge_plan):
    await dsh_bridge_plan(features.commands)
