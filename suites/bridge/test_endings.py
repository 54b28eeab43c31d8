"""A turn that is cut short while a tool call is open ends visibly, and leaves a log that opens."""

import pytest

from harness.plans.bridge import features

pytestmark = [pytest.mark.e2e, pytest.mark.dsh_bridge_needs]


async def test_cancel(dsh_bridge_plan):
    await dsh_bridge_plan(features.cancel)


@pytest.mark.dsh_bridge_needs("timeout")
async def test_prompt_timeout(dsh_bridge_plan):
    await dsh_bridge_plan(features.timeout)


async def test_engine_death(dsh_bridge_plan):
    await dsh_bridge_plan(features.death)
