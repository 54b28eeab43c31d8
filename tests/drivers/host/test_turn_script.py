"""Whatever a plugin does to a request, a turn gets its own script."""

import pytest

from harness import call, echo, stall
from harness.system.errors import Unavailable

WHERE = call("working_directory")


@pytest.mark.parametrize(
    "tag",
    ["recalls", "translates", "drops-session", "asks-first", "asks-meanwhile", "asks-unnamed", "asks-last"],
)
async def test_each_turn_gets_its_own_steps(host, tag):
    session = await host.session()
    first = await session.turn(f"#{tag} and a longer prompt", "one")
    second = await session.turn(f"#{tag}", WHERE, echo)
    assert first.text == "one"
    assert host.home.workspace.name in second.text
    assert [len(turn.requests) for turn in (first, second)] == [1, 2]
    assert any(request.purpose == "side" for request in host.model.requests) == tag.startswith("asks")


async def test_a_request_stripped_of_its_tools_is_still_the_turns(host):
    turn = await (await host.session()).turn("#drops-tools", "mine")
    assert (turn.text, turn.tools) == ("mine", ())


async def test_queued_prompts_keep_their_scripts_though_they_are_equal(host):
    session = await host.session()
    pending = [await session.prompt("#translates", reply) for reply in ("one", "two", "three")]
    assert [(await each.ended()).text for each in reversed(pending)] == ["three", "two", "one"]


async def test_a_prompt_behind_a_stalled_turn_waits_for_its_own(host):
    session = await host.session()
    stalled = await session.prompt("#recalls", stall("wait"))
    await stalled.reached_last_step()
    await session.cancel()
    after = await session.turn("#recalls", "after")
    assert ((await stalled.ended()).logged.ending, after.text) == ("aborted", "after")


async def test_a_turn_that_a_plugin_blocks_ends(host):
    turn = await (await host.session()).turn("#blocks", optional=True)
    assert (turn.logged.ending, turn.requests) == ("blocked", [])


async def test_a_turn_longer_than_the_hosts_window_of_rows_keeps_its_script(host):
    turn = await (await host.session()).turn("#translates", *[WHERE] * 30, "done")
    assert (turn.text, len(turn.logged.calls)) == ("done", 30)


async def test_a_request_that_cannot_be_told_is_reported_as_our_fault(host):
    with pytest.raises(Unavailable, match="a fault of dsh-e2e, not of the plugin"):
        await (await host.session()).turn("#disguises", WHERE, echo)
