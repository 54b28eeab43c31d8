"""The host's notice is dismissed in a callback of Playwright's, where nobody can catch an error."""

from harness.drivers.ui.page import dismiss


async def test_a_notice_that_has_gone_spoils_no_later_call(dsh_bare):
    page = await (await dsh_bare.browser.connect()).new_page()
    page.set_default_timeout(0)
    await page.set_content("<button onclick='this.remove()'>Continue</button>")
    button = page.get_by_role("button")

    await dismiss(button)
    assert await button.count() == 0
    await dismiss(button)
    await page.close()
    await dismiss(button)
