"""The menu that opens when a user types "/", or another sign that a plugin has claimed, into the composer."""

import json
import re

from playwright.async_api import Locator

from harness.drivers.ui.page import READY_COMPOSER, DshPage
from harness.drivers.ui.ways import CLICK_SECONDS
from harness.evidence.slots import MenuItem
from harness.system.waiting import until

MENU = "[data-trigger-menu]"
HOST_COMMANDS = MenuItem("/", "command")


async def options_for(page: DshPage, item: MenuItem) -> Locator | None:
    """Type it into the empty composer, and give the options that stand for it, if the menu has any."""
    await clear_composer(page)
    known_errors = len(page.recording.errors())
    await page.raw.keyboard.type(item.trigger)
    await page.raw.keyboard.insert_text(item.name)
    options = page.raw.locator(f"{MENU} [id^={json.dumps(f'dsh-slash-option-{item.source}-', ensure_ascii=False)}]")
    if item.name:
        options = options.filter(has=page.raw.get_by_text(re.compile(f"^{re.escape(item.name)}$", re.IGNORECASE)))

    async def is_decided() -> bool:
        return bool(await options.count()) or len(page.recording.errors()) > known_errors

    # The host always has commands, while a plugin's item may not be offered now.
    await until(is_decided, CLICK_SECONDS if item == HOST_COMMANDS else 1)
    await page.settle()
    return options if await options.count() else None


async def pick(page: DshPage, item: MenuItem) -> bool:
    """Say whether it was offered. Of a command that opens a list, the first entry that can be had is taken too."""
    if options := await options_for(page, item):
        await options.first.dispatch_event("mousedown")
        await page.settle()
        if await (choices := page.raw.locator("[role=listbox] [role=option]:not([id^=dsh-slash-])")).count():
            await choices.first.dispatch_event("click")
    return bool(options)


async def clear_composer(page: DshPage) -> None:
    """The editor learns of a selection a moment after it is made."""
    composer = page.raw.locator(READY_COMPOSER)
    await composer.focus(timeout=CLICK_SECONDS * 1000)
    if (await composer.inner_text()).strip():
        await composer.select_text()
        await page.settle()
        await page.raw.keyboard.press("Backspace")
        await page.settle()
