"""Click through a plugin's settings page. In this folder, run: dsh-e2e run test_settings_page.py"""

from harness import call, checks, echo


async def test_saving_sends_the_form_and_changes_the_tool(dsh, dsh_page):
    for label in ("More", "Settings", "Greeter"):
        await dsh_page.click(label)

    page = dsh_page.raw  # Playwright's own page.
    await page.get_by_label("Greeting").fill("Ahoy")
    await page.get_by_label("Shout").check()
    async with page.expect_request(lambda request: request.method == "PUT") as sent:
        await dsh_page.click("Save")

    request = await sent.value
    assert request.url.endswith("/greeter/settings")
    assert request.post_data_json == {"greeting": "Ahoy", "shout": True}
    dsh.expect(checks.page.shows(await dsh_page.sighting("Greeting saved")))

    session = await dsh.session()
    turn = await session.turn("Greet Ada", call("greet", {"name": "Ada"}), echo)
    dsh.expect(checks.turn.tool_returned(turn, "greet", "Ahoy, Ada!"))
