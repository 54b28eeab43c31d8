"""The web UI, in a real browser."""

import pytest

from harness import call, checks

pytestmark = pytest.mark.e2e


@pytest.mark.parametrize(
    ("language", "prompt", "reply"), [("en", "Read it", "I read it"), ("zh", "请读一下", "已经读完")]
)
async def test_a_turn_in_the_page(dsh, language, prompt, reply):
    (dsh.home.workspace / "note.txt").write_text("a note", encoding="utf-8")
    page = await dsh.page(language=language, wait=False)
    dsh.expect(checks.page.boots(await page.state()))

    await page.pick_preset("cordis")
    turn = await page.send(prompt, call("read", {"file_path": "note.txt"}), reply)
    dsh.expect(checks.tools.preset_in_force(turn.preset, "cordis"))
    dsh.expect(checks.page.shows(await page.sighting(reply)))
    dsh.expect(checks.page.shows(await page.tool_call("read")))

    dsh.expect(checks.export.downloads(await page.download_log()))
    dsh.expect(checks.export.downloads(await page.fetch_export(await page.session())))


async def test_a_session_reopens_after_a_restart(dsh):
    session = await dsh.session(preset="standard")
    before = await session.turn("before the restart")
    await dsh.restart()

    page = await dsh.page()
    await page.open_session(session)
    dsh.expect(checks.page.shows(await page.sighting(before.text)).named("resume.page"))
    after = await page.send("after the restart")
    dsh.expect(checks.resume.history_kept(before, after))
