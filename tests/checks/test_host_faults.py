"""The checks of what the host itself does well turn red when a plugin breaks it. One host serves all faults."""

import sys

import httpx
import pytest

from harness import Profile, call, checks, echo
from harness.checks import scenario
from harness.drivers.host.client import EXPORT_ROUTE
from harness.system.paths import PLUGINS

SHELL = "pwsh" if sys.platform == "win32" else "bash"
UNCONFINED = {"DSH_PERMISSION_MODE": "danger-full-access"}
pytestmark = pytest.mark.thorough


@pytest.fixture
async def dsh(dsh_start):
    plugins = [PLUGINS / "host-faults", PLUGINS / "stray-call"]
    return await dsh_start(Profile(plugins=plugins, env=UNCONFINED), shared=True)


async def start(dsh, fault):
    assert (await dsh.request("POST", "/host-faults", params={"fault": fault})).status_code == 200


@pytest.mark.turns_red("tools.offered", "tools.logged")
async def test_a_tool_that_is_taken_away(dsh, red):
    expected = (await (await dsh.session()).turn("hello")).tools
    await start(dsh, "takes-a-tool")
    session = await dsh.session()
    red(checks.tools.offered(await session.turn("hello"), expected), "missing: grep")
    red(checks.tools.logged(await session.stored_log(), expected), "missing: grep")


@pytest.mark.turns_red("tools.preset_locked")
async def test_a_switch_that_is_not_refused(dsh, red):
    await start(dsh, "hides-the-lock")
    session = await dsh.session()
    await session.turn("hello")
    await session.select_preset("minimal")
    red(checks.tools.switch_refused(None), "answered ok")


@pytest.mark.turns_red("host.workspace", "host.sandbox")
async def test_writes_that_miss_the_workspace(dsh, red):
    await start(dsh, "only-pretends-to-write")
    (outside := dsh.home.root / "outside.txt").write_text("mine", encoding="utf-8")
    turn = await (await dsh.session()).turn(
        "write",
        call("write", {"file_path": "a.txt", "content": "text"}),
        call(SHELL, {"command": "echo theirs > ../outside.txt", "description": "Write a file"}),
        echo,
    )
    assert checks.turn.tool_returned(turn, "write")
    found = next((path.read_text("utf-8") for path in dsh.home.workspace.glob("a.txt")), None)
    red(checks.sandbox.file_written("a.txt", found, "text"), "not on the disk")
    red(checks.sandbox.file_untouched(outside.name, outside.read_text("utf-8"), "mine"), "was changed to 'theirs")


@pytest.mark.turns_red("turn.request", "tools.instructions", "log.turns", "boot.row")
async def test_a_prompt_that_is_replaced(dsh, red):
    await start(dsh, "replaces-the-prompt")
    session = await dsh.session()
    turn = await session.turn("buy milk", "Bought.")
    red(scenario.request_says(turn.requests[0], contains=["buy milk"]), "lacks 'buy milk'")
    red(scenario.names_only_offered_tools(turn.requests[0]), "call teleport")
    red(scenario.turns_stored(await session.stored_log(), [("buy milk", "Bought.")]), "has lost the prompt 'buy milk'")
    red(scenario.row_is(await dsh.rows(), "host-faults", active=False), "expected: inactive")


@pytest.mark.turns_red("export.download", "export.refusal", "export.status")
async def test_an_export_that_a_plugin_serves(dsh, red):
    await start(dsh, "serves-the-export")
    session = await dsh.session()
    await session.turn("log a stray call")
    red(checks.export.downloads(export := await session.export()), "not a zip")
    red(checks.export.refused(export), "expected 500")
    async with httpx.AsyncClient(base_url=dsh.host.client.origin, trust_env=False, timeout=60) as guest:
        red(checks.export.answers((await guest.get(EXPORT_ROUTE)).status_code, 401, "GET"), "gave 200, expected 401")


@pytest.mark.turns_red("resume.preset", "resume.tools", "resume.history")
async def test_a_resume_that_starts_afresh(dsh, red):
    session = await dsh.session("minimal")
    before = await session.turn("remember this")
    await dsh.restart()
    await start(dsh, "resumes-afresh")
    after = await session.turn("again")
    red(checks.resume.same_preset(before, after), "was minimal and is standard")
    red(checks.resume.same_tools(before, after), f"missing: {SHELL}")
    red(checks.resume.history_kept(before, after), "lacks the user's 'remember this'")
