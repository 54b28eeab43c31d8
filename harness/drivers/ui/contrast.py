"""Measure on the screen's pixels whether text can be seen. To Playwright, black on black is visible."""

import base64

from playwright.async_api import FloatRect, Locator, Page

from harness.drivers.ui import scripts


async def measure_contrast(element: Locator, text: str) -> float | None:
    await element.page.evaluate(scripts.library())
    await element.scroll_into_view_if_needed()
    return await contrast_in(element.page, await element.evaluate(scripts.method("contrast.textBox"), text))


async def contrast_in(page: Page, box: FloatRect | None) -> float | None:
    if not box:
        return None
    png = await page.screenshot(clip=box, animations="disabled")
    return float(await page.evaluate(scripts.call("contrast.measure"), [base64.b64encode(png).decode()]))
