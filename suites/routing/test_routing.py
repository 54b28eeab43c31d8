"""The engine, not the native loop, answers a session with the bridge's preset. This works on any bridge."""

import pytest

from harness import checks

pytestmark = pytest.mark.e2e

PICKER = (
    "The web page makes a blank standard session and then switches its preset, "
    "which never calls an agent factory again. Read the agentPreset projection at each turn."
)
RESUME = "The host names no preset when it resumes a session. Read the agentPreset projection."


async def test_a_session_created_with_the_preset(dsh_bridge):
    session = await dsh_bridge.session()
    turn = await dsh_bridge.tool_turn(session)
    dsh_bridge.expect(checks.routing.engine_answered(turn, dsh_bridge.frames))
    await dsh_bridge.expect_sound_log(session, turn)


async def test_a_blank_session_switched_to_the_preset(dsh_bridge):
    session = await dsh_bridge.switched_session("standard")
    turn = await dsh_bridge.tool_turn(session)
    dsh_bridge.expect(checks.routing.engine_answered(turn, dsh_bridge.frames), PICKER if turn.native_requests else "")
    await dsh_bridge.expect_sound_log(session, turn)


async def test_a_native_session_stays_native(dsh_bridge):
    session = await dsh_bridge.session("standard")
    turn = await dsh_bridge.tool_turn(session, native=True)
    dsh_bridge.expect(checks.routing.stayed_native(turn, dsh_bridge.frames))
    await dsh_bridge.expect_sound_log(session, turn)


async def test_after_a_restart(dsh_bridge):
    """One restart serves all three kinds of session. The tests above judge their first turns."""
    native = await dsh_bridge.session("standard")
    await dsh_bridge.tool_turn(native, native=True)
    first_turns = {}
    for session in (await dsh_bridge.session(), await dsh_bridge.switched_session("standard")):
        turn = await dsh_bridge.tool_turn(session)
        if dsh_bridge.record(checks.routing.engine_answered(turn, dsh_bridge.frames)).ok:
            await dsh_bridge.expect_sound_log(session, turn)
            first_turns[session] = turn

    await dsh_bridge.restart()

    for session, before in first_turns.items():
        after = await dsh_bridge.tool_turn(session)
        answered = checks.routing.engine_answered_again(after, dsh_bridge.frames)
        if dsh_bridge.record(answered, RESUME if after.native_requests else "").ok:
            dsh_bridge.record(checks.routing.same_engine_session(before, after, dsh_bridge.frames))
            await dsh_bridge.expect_sound_log(session, after)
    after = await dsh_bridge.tool_turn(native, native=True)
    dsh_bridge.expect(checks.routing.stayed_native_again(after, dsh_bridge.frames))
    await dsh_bridge.expect_sound_log(native, after)
