"""Each check of the basic suites turns red on the real host, for the right reason."""

import dataclasses
import io
import sys
import zipfile

import aiohttp
import pytest

from harness import Profile, RpcError, call, checks, cut, echo, http_error, stall
from harness.system.errors import Halt
from harness.system.waiting import Timeouts


@pytest.mark.turns_red("tools.preset")
async def test_other_tools_are_listed(dsh_bare, red):
    session = await dsh_bare.session("standard")
    await session.select_preset("minimal")
    turn = await session.turn("hello")
    expected = [*turn.tools[1:], "teleport"]

    for result in (checks.tools.offered(turn, expected), checks.tools.logged(await session.stored_log(), expected)):
        red(result, f"missing: teleport\nextra: {turn.tools[0]}")
    red(checks.tools.preset_in_force(turn.preset, "standard"), "is minimal, expected standard")
    red(checks.tools.not_recorded(turn, "dsh 9"), "--update-expected", verdict="inconclusive")


@pytest.mark.turns_red("turn.ending", "turn.reply", "turn.tool_result")
async def test_a_turn_that_goes_wrong(dsh_bare, red):
    session = await dsh_bare.session()
    refused = await session.turn("first", http_error(400, "no funds"))
    red(checks.turn.completed(refused), "no funds")
    red(checks.turn.replied(refused, "hello"), "without 'hello'")

    unknown = await session.turn("second", call("teleport"), echo)
    red(checks.turn.tool_returned(unknown, "teleport"), "unknown tool")


async def test_the_host_retries_a_cut_stream(dsh_bare):
    turn = await (await dsh_bare.session()).turn("hello", cut("half a"), "the whole reply")
    assert (turn.text, len(turn.requests)) == ("the whole reply", 2)


@pytest.mark.turns_red("turn.script")
async def test_an_unused_step_and_an_unexpected_request(dsh_bare, red):
    session = await dsh_bare.session()
    await session.turn("one step too many", "done", "never asked for")
    await session.turn("one step too few", call("working_directory"))
    result = checks.turn.followed_script(dsh_bare.model.take_problems())
    red(result, "for the prompt 'one step too many' were never requested")
    red(result, "no scripted step for model.jsonl")


@pytest.mark.turns_red("turn.ends", "turn.starts", "host.rpc", "log.stored")
async def test_deadlines_and_refusals(dsh_bare, red, monkeypatch):
    session = await dsh_bare.session()
    pending = await session.prompt("hello", stall())
    await pending.reached_last_step()
    with monkeypatch.context() as patch:
        patch.setattr(dsh_bare, "timeouts", Timeouts(turn=0.2))
        with pytest.raises(Halt) as late:
            await pending.ended()
    red(late.value, "waited 0.2 s for the end of the turn 'hello'\n")
    await session.cancel()
    assert (await pending.ended()).logged.ending == "aborted"

    ghost = dsh_bare.adopt("session-ghost")
    for refused in (ghost.turn("hello", optional=True), ghost.cancel()):
        with pytest.raises(RpcError) as error:
            await refused
        red(error.value, "the host refused session/")
    with pytest.raises(Halt) as missing:
        await ghost.stored_log()
    red(missing.value, "stored no log")
    dsh_bare.sessions.remove(ghost)


async def test_an_export_that_is_not_the_log(dsh_bare, red):
    session = await dsh_bare.session()
    await session.turn("hello")
    export = await session.export()

    def zipped(lines):
        with zipfile.ZipFile(body := io.BytesIO(), "w") as archive:
            archive.writestr("session.v4.jsonl", b"".join(lines))
        return dataclasses.replace(export, body=body.getvalue())

    red(checks.export.downloads(zipped(export.stored[:3])), "the export has 3 lines")
    red(checks.export.downloads(zipped([*export.stored[:3], b"{}\n"])), "line 4 of the export differs")
    red(checks.export.downloads(dataclasses.replace(export, body=export.body[:-30])), "not a zip")


@pytest.mark.turns_red("boot.ready")
async def test_a_host_that_exits_or_hangs_at_boot(dsh_start, red):
    dsh = await dsh_start(boot=False)
    dsh.edit_patch("- [this is not a patch")
    with pytest.raises(Halt) as exited:
        await dsh.start()
    red(exited.value, "the host exited with code 1")
    red(exited.value, "cordis.patch.yml")

    dsh.edit_patch([])
    dsh.timeouts = Timeouts(boot=0.05)
    with pytest.raises(Halt) as late:
        await dsh.restart()
    red(late.value, "waited 0.05 s for its ready line")
    await dsh.close()
    assert not dsh.running


@pytest.mark.skipif(sys.platform != "linux", reason="only there is the sandbox a program that may be missing")
async def test_no_sandbox_is_inconclusive(dsh_start, tmp_path, red):
    dsh = await dsh_start(Profile(env={"PATH": str(tmp_path)}))
    turn = await (await dsh.session()).turn("run", call("bash", {"command": "true", "description": "Run"}), echo)
    red(checks.turn.tool_returned(turn, "bash"), "install bubblewrap", verdict="inconclusive", blame="environment")


@pytest.mark.turns_red("page.shows", "page.action", "resume.page")
@pytest.mark.thorough
async def test_what_the_page_does_not_show(dsh_bare, red, monkeypatch):
    page = await dsh_bare.page()
    absent = checks.page.shows(await page.sighting("no such words", seconds=0.1))
    red(absent, "does not show 'no such words'")
    red(absent.named("resume.page"), "It shows:")
    page.raw.set_default_timeout(300)
    with pytest.raises(Halt) as stuck:
        await page.open_session(dsh_bare.adopt("session-ghost"))
    red(stuck.value, "could not open session-ghost")


@pytest.mark.thorough
async def test_the_host_does_not_drop_a_busy_client(dsh_bare):
    client = dsh_bare.host.client
    cookie = "; ".join(f"{name}={value}" for name, value in client.http.cookies.items())
    async with (
        aiohttp.ClientSession(headers={"cookie": cookie}) as http,
        http.ws_connect(f"{client.origin}/api/remote.mux", autoping=False) as link,
    ):
        # As shipped, it sends a ping every two seconds and hangs up after two that are not answered.
        with pytest.raises(TimeoutError):
            await link.receive(timeout=7)
