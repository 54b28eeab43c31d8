"""Whatever a user does, the right party answers, nothing acknowledged is lost, and the log opens."""

import secrets

import pytest

from harness.plans.hunt.generate import plans
from harness.plans.hunt.quarry import quarry_of
from harness.plans.hunt.search import Search

pytestmark = pytest.mark.e2e


async def test_generated_sequences(dsh_start, dsh_settings, dsh_case, pytestconfig):
    count, seed = pytestconfig.getoption("dsh_hunt_plans"), pytestconfig.getoption("dsh_hunt_seed")
    seed = secrets.randbits(32) if seed is None else seed
    quarry = quarry_of(dsh_settings)
    dsh = await dsh_start(quarry.profile)
    parties = await quarry.parties(dsh)
    dsh_case.note(f"hunt: {count} plans with the presets {', '.join(parties)}; repeat with -- --dsh-hunt-seed={seed}")

    async for finding in Search(dsh, quarry, parties).findings(plans(list(parties), count, seed)):
        dsh.record(finding)
