"""Whatever a user does, the right party answers, nothing acknowledged is lost, and the log opens."""

import secrets

import pytest

from harness.plans.hunt.generate import plans
from harness.plans.hunt.search import Search
from harness.plans.hunt.target import target_of

pytestmark = pytest.mark.e2e


async def test_generated_sequences(dsh_start, dsh_settings, dsh_case, pytestconfig):
    count, seed = pytestconfig.getoption("dsh_hunt_plans"), pytestconfig.getoption("dsh_hunt_seed")
    seed = secrets.randbits(32) if seed is None else seed
    target = target_of(dsh_settings)
    dsh = await dsh_start(target.plan.profile)
    parties = await target.parties(dsh)
    dsh_case.note(f"hunt: {count} plans with the presets {', '.join(parties)}; repeat with -- --dsh-hunt-seed={seed}")

    await Search(dsh, dsh_start, target, parties).run(plans(list(parties), count, seed))
