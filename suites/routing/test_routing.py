"""The engine, not the native loop, answers a session with the bridge's preset. This works on any bridge."""

import pytest

from harness.plans.bridge import routing

pytestmark = pytest.mark.e2e


async def test_a_session_created_with_the_preset(dsh_bridge_plan):
    await dsh_bridge_plan(routing.created)


async def test_a_blank_session_switched_to_the_preset(dsh_bridge_plan):
    await dsh_bridge_plan(routing.switched)


async def test_a_native_session_stays_native(dsh_bridge_plan):
    await dsh_bridge_plan(routing.native)


async def test_after_a_restart(dsh_bridge_plan):
    await dsh_bridge_plan(routing.resumed)
