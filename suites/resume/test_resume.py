"""A session is the same after a restart. One restart serves all presets, because boots are what costs time."""

import pytest

from harness import RpcError, checks, stall

pytestmark = pytest.mark.e2e

PRESETS = ["standard", "ptc", "minimal", "cordis"]


async def continues(dsh, session, before):
    after = await session.turn(f"again in {before.preset}")
    dsh.record(checks.turn.completed(after).named("resume.turn"))
    dsh.record(checks.resume.same_preset(before, after))
    dsh.record(checks.resume.same_tools(before, after))
    dsh.record(checks.resume.history_kept(before, after))


async def test_a_clean_restart_keeps_each_preset(dsh):
    sessions = [await dsh.session(preset=preset) for preset in PRESETS]
    turns = [await session.turn("remember this") for session in sessions]

    await dsh.restart()

    for session, before in zip(sessions, turns, strict=True):
        await continues(dsh, session, before)


async def test_a_kill_in_mid_turn_keeps_each_preset(dsh):
    sessions = [await dsh.session(preset=preset) for preset in PRESETS]
    turns = [await session.turn("remember this") for session in sessions]
    for session in sessions:
        await (await session.prompt("never answered", stall("Let me think"))).reached_last_step()

    await dsh.kill()
    await dsh.start()

    for session, before in zip(sessions, turns, strict=True):
        await continues(dsh, session, before)


async def test_a_switched_session_keeps_its_new_preset(dsh):
    session = await dsh.session(preset="standard")
    await session.select_preset("minimal")
    before = await session.turn("remember this")
    dsh.expect(checks.tools.preset_in_force(before.preset, "minimal"))
    # The trap for plugins that resume sessions: the header keeps the preset of the creation.
    dsh.expect(checks.tools.preset_in_force((await session.stored_log()).header["agentPreset"], "standard"))

    await dsh.restart()

    await continues(dsh, session, before)


async def test_the_preset_is_locked_once_a_turn_has_run(dsh):
    session = await dsh.session(preset="standard")
    await session.turn("hello")
    try:
        await session.select_preset("minimal")
        refusal = None
    except RpcError as error:
        refusal = error.code
    dsh.expect(checks.tools.switch_refused(refusal))
    dsh.expect(checks.tools.preset_in_force(await session.preset(), "standard"))
