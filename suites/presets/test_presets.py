"""Each shipped preset gives the model exactly the tools that are on record for this host."""

import sys

import pytest

from harness import checks
from harness.drivers.host.expected_tools import ExpectedTools

pytestmark = pytest.mark.e2e


@pytest.mark.parametrize("preset", ["standard", "ptc", "minimal", "cordis"])
async def test_tools(dsh_bare, dsh_settings, pytestconfig, preset):
    dsh = dsh_bare
    session = await dsh.session(preset=preset)
    turn = await session.turn("hello")
    dsh.expect(checks.turn.completed(turn))
    log = await session.stored_log()

    record = ExpectedTools(pytestconfig.invocation_params.dir, dsh.build.version, preset)
    if dsh_settings.update_expected:
        # A broken run must not become the expectation.
        dsh.expect(checks.boot.rows_active(await dsh.rows(), ignoring=dsh.build.dead_rows))
        dsh.expect(checks.tools.logged(log, turn.tools or ()))
        dsh.case.note(f"recorded {record.write(turn.tools)}")
    expected = record.read()
    if expected is None:
        dsh.expect(checks.tools.not_recorded(turn, f"dsh {dsh.build.version} on {sys.platform}"))

    dsh.record(checks.tools.offered(turn, expected))
    dsh.record(checks.tools.logged(log, expected))
