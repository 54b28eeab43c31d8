"""What a bridge's preset brings with it, and what switching it on a blank session does."""

import pytest

from harness import checks

pytestmark = [pytest.mark.e2e, pytest.mark.dsh_bridge_needs]
needs = pytest.mark.dsh_bridge_needs


@needs("tools")
async def test_the_preset_has_the_hosts_tools(dsh_bridge):
    found = await dsh_bridge.tools(await dsh_bridge.session())
    dsh_bridge.expect(checks.bridge.tools_mounted(found, dsh_bridge.preset, dsh_bridge.expected_tools))


@needs("second-engine")
async def test_a_switch_to_a_second_engine(dsh_bridge):
    presets = dsh_bridge.preset, dsh_bridge.keys.second_preset
    controls = [await dsh_bridge.tool_turn(await dsh_bridge.session(preset)) for preset in presets]

    session = await dsh_bridge.switched_session(*presets)
    turn = await dsh_bridge.tool_turn(session)
    dsh_bridge.expect(checks.routing.engine_answered(turn, dsh_bridge.frames))
    dsh_bridge.expect(checks.routing.engine_changed(turn, *controls, dsh_bridge.frames))
    await dsh_bridge.expect_sound_log(session, turn)


async def test_a_switch_back_to_the_native_loop(dsh_bridge):
    session = await dsh_bridge.switched_session(dsh_bridge.preset, "standard")
    turn = await dsh_bridge.tool_turn(session, native=True)
    dsh_bridge.expect(checks.routing.stayed_native(turn, dsh_bridge.frames))
    await dsh_bridge.expect_sound_log(session, turn)


@needs("commands")
async def test_the_engines_commands_are_captured(dsh_bridge):
    await dsh_bridge.tool_turn(await dsh_bridge.session())
    route = f"/multi-acp/engines/{dsh_bridge.preset.removeprefix('acp-')}/commands"
    answer = await dsh_bridge.dsh.request("GET", route)
    promised = bool(dsh_bridge.keys.contract)
    dsh_bridge.expect(
        checks.bridge.commands_captured(dsh_bridge.frames, route, answer.status_code, answer.content, promised=promised)
    )
