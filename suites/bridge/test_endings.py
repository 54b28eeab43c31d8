"""A turn that is cut short while a tool call is open ends visibly, and leaves a log that opens."""

import pytest

from harness import checks

pytestmark = [pytest.mark.e2e, pytest.mark.dsh_bridge_needs]


async def test_cancel(dsh_bridge):
    session = await dsh_bridge.session()
    turn = await dsh_bridge.endless_turn(session, cancel=True)
    dsh_bridge.expect(checks.bridge.cancelled(turn, dsh_bridge.frames))
    await dsh_bridge.expect_sound_log(session, turn)

    turn = await dsh_bridge.tool_turn(session)
    dsh_bridge.expect(checks.routing.engine_answered(turn, dsh_bridge.frames), "This is the turn after the cancel.")
    await dsh_bridge.expect_sound_log(session, turn)


@pytest.mark.dsh_bridge_needs("timeout")
async def test_prompt_timeout(dsh_bridge):
    session = await dsh_bridge.session(dsh_bridge.keys.timeout_preset)
    turn = await dsh_bridge.endless_turn(session)
    dsh_bridge.expect(checks.bridge.error_shown(turn, dsh_bridge.frames))
    await dsh_bridge.expect_sound_log(session, turn)


async def test_engine_death(dsh_bridge):
    session = await dsh_bridge.session()
    dsh_bridge.misbehave("dies")
    turn = await dsh_bridge.endless_turn(session)
    dsh_bridge.expect(checks.bridge.error_shown(turn, dsh_bridge.frames))
    await dsh_bridge.expect_sound_log(session, turn)

    dsh_bridge.misbehave()
    turn = await dsh_bridge.tool_turn(session)
    dsh_bridge.expect(
        checks.routing.engine_answered(turn, dsh_bridge.frames), "This is the turn after the engine died."
    )
    await dsh_bridge.expect_sound_log(session, turn)
