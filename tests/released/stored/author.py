"""An author's tests, with all that docs/writing-tests.md listed as public."""

import pytest

from harness import Defect, Profile, RpcError, call, checks, cut, echo, http_error, stall

pytestmark = pytest.mark.e2e


async def test_turns(dsh_bare):
    session = await dsh_bare.session(preset="standard")
    (dsh_bare.home.workspace / "plan.txt").write_text("buy milk", encoding="utf-8")
    turn = await session.turn("The plan?", call("read", {"file_path": "plan.txt"}, text="Reading."), echo)
    dsh_bare.expect(checks.turn.completed(turn))
    dsh_bare.record(checks.turn.replied(turn, "buy milk"))
    dsh_bare.record(checks.turn.tool_returned(turn, "read", text="buy milk", error=False))
    dsh_bare.record(checks.tools.offered(turn, turn.tools))
    dsh_bare.record(checks.tools.logged(await session.stored_log(), turn.tools))
    dsh_bare.record(checks.routing.stayed_native(turn, []))
    dsh_bare.record(checks.export.downloads(await session.export()))
    dsh_bare.record(checks.log.valid(session.log_path))
    dsh_bare.expect(checks.turn.replied(turn, "sell milk"), known=Defect("it never sells", "sell milk"))
    request = turn.requests[-1]
    assert (turn.prompt, turn.preset, request.party, request.mentions("buy milk")) == (
        "The plan?",
        "standard",
        "host",
        True,
    )
    assert "read" in request.tools
    assert request.system

    result = checks.turn.completed(await session.turn("Fail", http_error(400, "refused")))
    assert (bool(result), result.id, result.verdict, "refused" in result.message) == (
        False,
        "turn.ending",
        "fail",
        True,
    )
    assert (await session.turn("Who asks?", lambda request: request.party)).text == "host"
    assert cut("Half")
    running = await session.prompt("Hang", stall("Hm"))
    await running.reached_last_step()
    await session.cancel()
    dsh_bare.expect(checks.turn.ended_as(await running.ended(), "aborted"))


async def test_a_host_of_its_own(dsh_start):
    profile = Profile(files={"a.txt": "a"}, env={"A": "1"}, rows={}) | Profile(
        workspace={"b.txt": "b"}, patch=[], plugins=[]
    )
    dsh = await dsh_start(profile)
    assert (dsh.home.dsh / "a.txt").is_file()
    assert {"standard", "minimal"} <= set(await dsh.presets())
    assert any(
        row.id and row.module and row.enabled and row.phase == "active" and not row.reason for row in await dsh.rows()
    )
    assert (await dsh.request("GET", "/")).status_code == 200
    with pytest.raises(RpcError) as refused:
        await dsh.rpc("absent/method", {})
    assert refused.value.code
    assert isinstance(refused.value.reason, str)

    session = await dsh.session()
    await session.select_preset("minimal")
    before = await session.turn("hello")
    await dsh.kill()
    await dsh.start()
    after = await session.turn("again")
    assert await session.preset() == "minimal"
    for kept in (checks.resume.same_tools, checks.resume.same_preset, checks.resume.history_kept):
        dsh.expect(kept(before, after))
    assert all(map(callable, (dsh.restart, dsh.stop, dsh.add_plugin, dsh.remove_plugin, dsh.edit_patch)))


async def test_the_page(dsh, dsh_page):
    await dsh_page.pick_preset("minimal")
    turn = await dsh_page.send("hello", "Ahoy there")
    dsh.expect(checks.page.boots(await dsh_page.state()))
    dsh.expect(checks.page.shows(await dsh_page.sighting("Ahoy there", selector="p")))
    assert (turn.preset, bool((await dsh_page.session()).id), dsh_page.raw.is_closed()) == ("minimal", True, False)
    assert all(map(callable, (dsh_page.open_session, dsh_page.reload, dsh_page.download_log, dsh_page.click)))


async def test_a_bridge(dsh_bridge):
    session = await dsh_bridge.switched_session("standard")
    turn = await dsh_bridge.tool_turn(session)
    dsh_bridge.expect(checks.routing.engine_answered(turn, dsh_bridge.frames))
    await dsh_bridge.expect_sound_log(session, turn)
    turn = await dsh_bridge.turn(await dsh_bridge.session(dsh_bridge.preset), "hello", "Ahoy")
    dsh_bridge.record(checks.turn.replied(turn, "Ahoy"))
    assert dsh_bridge.dsh.home.dsh.is_dir()
    assert callable(dsh_bridge.restart)


async def test_an_engine(dsh_engine):
    witness = await dsh_engine.witness("http")
    turn = await (await dsh_engine.session(witness)).ask(witness)
    dsh_engine.record("a server", checks.mcp.engine_chain(witness.testimony(), dsh_engine.frames, turn))
