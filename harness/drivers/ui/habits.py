"""What every user does in the host's own part of the page, with real keys, and a plugin must not get in the way of."""

import os

from harness.drivers.ui.contrast import measure_contrast
from harness.drivers.ui.page import READY_COMPOSER, DshPage
from harness.drivers.ui.slash_menu import HOST_COMMANDS, clear_composer, options_for
from harness.drivers.ui.surface import GRACE_SECONDS
from harness.drivers.ui.ways import CLICK_SECONDS, OPEN_LAYER, Way
from harness.evidence.page import Sighting
from harness.evidence.screen import Habits
from harness.evidence.turn import Turn
from harness.system.waiting import until

# Keys that a plugin may take for a shortcut without asking where the focus is.
KEYS = "jk np? s,1[x"
# A plugin may make the agent go on.
SPARE_REPLIES = 10


async def try_habits(page: DshPage, *, reads: bool = True) -> tuple[Habits, Turn]:
    """In a new session, list the commands, type, correct, break the line and send. Then open and close Settings.

    With `reads`, the contrast of the reply is measured in both themes.
    """
    await Way(page).to("start")
    session = await page.session()
    composer, keyboard = page.raw.locator(READY_COMPOSER), page.raw.keyboard
    wanted, reply = f"{KEYS}\n你好", f"Reply {os.urandom(4).hex()}."

    async def draft() -> str:
        return (await composer.inner_text()).replace("\xa0", " ")

    async def is_sent() -> bool:
        return "你好" not in await draft()

    async def is_typed() -> bool:
        return (await draft()).strip() == wanted

    with page.acting("type a message"):
        await composer.click(timeout=CLICK_SECONDS * 1000)
        is_listed = bool(await options_for(page, HOST_COMMANDS))
        commands = Sighting("the commands", is_listed, errors=() if is_listed else tuple(await page.take_errors()))
        await clear_composer(page)
        await keyboard.type(f"{KEYS}z")
        await keyboard.press("Backspace")
        await keyboard.press("Shift+Enter")
        await keyboard.insert_text("你好")
        await until(is_typed, GRACE_SECONDS)
        typed = await draft()
        pending = session.await_prompt("你好", *[reply] * SPARE_REPLIES, optional=True)
        await keyboard.press("Enter")
        enter = "sent" if await until(is_sent, GRACE_SECONDS) else "edited" if await draft() != typed else "nothing"
        if enter != "sent":
            await page.raw.get_by_role("button", name=page.labels.send, exact=True).click(timeout=CLICK_SECONDS * 1000)
    turn = await pending.ended()
    # A plugin may answer in the model's place.
    is_ours = reply in turn.text
    sighting = await page.sighting(reply, seconds=CLICK_SECONDS) if is_ours else Sighting("a reply", True)
    contrasts = {}
    with page.acting("read the reply"):
        for theme in ("dark", "light") if reads and is_ours and sighting.visible else ():
            await page.prefer_theme(theme)
            await page.settle()
            contrasts[theme] = await measure_contrast(page.raw.get_by_text(reply).filter(visible=True).first, reply)
    await Way(page).to("settings/general")
    await page.press("Escape")
    escape_closes = not (await page.absence(selector=OPEN_LAYER)).visible
    return Habits(wanted, typed.strip(), enter, sighting, contrasts, escape_closes, commands), turn
