"""`dsh-e2e attach`, on a host and a Chromium that the test starts."""

import asyncio
import socket

import pytest

from harness import Profile
from harness.system.paths import PLUGINS


@pytest.mark.thorough
@pytest.mark.turns_red("export.available", "tools.presets_listed", "boot.rows")
async def test_it_names_each_cause_and_changes_nothing(dsh_start, request, run_cli, red):
    faults = ["stray-call", "faulty/throws-in-apply", "faulty/preset-wrong-module"]
    dsh = await dsh_start(Profile(plugins=[PLUGINS / name for name in faults]))
    sound, cold = await dsh.session(), await dsh.session()
    await sound.turn("hello")
    await cold.turn("log a stray call")
    await dsh.restart()
    live = await dsh.session()
    await live.turn("log a stray call")
    page = await dsh.page()
    await page.raw.evaluate("window.untouched = true")
    logs = [session.stored_lines() for session in (sound, cold)]

    port = request.getfixturevalue("_dsh_pool").browser.port

    run = await asyncio.to_thread(run_cli, "attach", "--cdp", f"127.0.0.1:{port}")

    assert run.code == 1
    rows, presets, *exports = run.problems
    red(rows, "dsh-throws-in-apply) is failed")
    red(presets, "is broken")
    assert len(exports) == 2
    red(next(each for each in exports if cold.id in each.message), "has no advertised tool lifecycle")
    red(next(each for each in exports if live.id in each.message), "the row: line")
    assert any(each.ok and sound.id in each.message for each in run.report.checks)

    listed = (await dsh.rpc("session/list", {"_request": {}}))["items"]
    assert not any(each["agentAvailable"] for each in listed if each["sessionId"] in (sound.id, cold.id))
    assert [session.stored_lines() for session in (sound, cold)] == logs
    assert await page.raw.evaluate("window.untouched")


@pytest.mark.turns_red("page.attached")
def test_with_nothing_listening_it_says_how_to_start_dsh(run_cli, red):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        run = run_cli("attach", "--cdp", f"http://127.0.0.1:{reserved.getsockname()[1]}")
    assert run.code == 3
    red(run.problems[0], "--remote-debugging-port=9223", verdict="inconclusive", blame="environment")


def test_an_address_that_is_none_is_bad_usage(run_cli):
    run = run_cli("attach", "--cdp", "my desktop")
    assert (run.code, "such as http://127.0.0.1:9223" in run.output) == (2, True)
