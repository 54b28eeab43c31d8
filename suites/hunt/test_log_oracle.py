"""`dsh-e2e inspect` must give the host's own verdict. A new host that changes its rules shows up here."""

import secrets

import pytest

from harness import checks
from harness.drivers.log_oracle.damage import damaged
from harness.drivers.log_oracle.referee import compare
from harness.drivers.log_oracle.seeds import record_logs, seed_logs

pytestmark = pytest.mark.e2e

CASES = 2000


async def test_inspect_agrees_with_the_host_on_damaged_logs(dsh_start):
    dsh = await dsh_start()
    logs = seed_logs(await record_logs(dsh))
    comparisons = await compare(dsh, damaged(logs, CASES, run_seed=secrets.randbits(32)))
    dsh.expect(checks.log.agrees_with_host(comparisons))
