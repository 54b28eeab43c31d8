"""Do to a control what a user would, with made-up values."""

import base64
import contextlib
from collections.abc import Iterator

from playwright.async_api import Dialog, Error, FileChooser, Page

from harness.drivers.exercise.documents import MARKDOWN
from harness.drivers.host.images import RED_SQUARE
from harness.drivers.ui import scripts
from harness.drivers.ui.reading import Handle, Pane
from harness.evidence.calls import Origin

MADE_UP_TEXT = "dsh-e2e 测试"
BY_TYPE = {
    "email": "user@example.invalid",
    "date": "2030-01-02",
    "time": "12:30",
    "month": "2030-01",
    "week": "2030-W02",
    "datetime-local": "2030-01-02T12:30",
    "password": "made-up",
}
OTHER_COLOUR = "#4d6bfe"
DRAG_PIXELS = 12
FIELD_MS = 3000


def value_for(handle: Handle, origin: str) -> tuple[str, Origin | None]:
    """What is in a field already is of the right form, so it is typed again. `origin` is that of the page."""
    if handle.gesture == "choose":
        return (handle.choices[-1] if handle.choices else handle.value), "plugin"
    if handle.gesture not in ("type", "enter"):
        return "", None
    if handle.type == "url" or handle.placeholder.startswith("http"):
        return f"{origin}/dsh-e2e", "schema"
    if handle.value:
        return handle.value, "guess" if handle.value == MADE_UP_TEXT else "plugin"
    if handle.type == "number" or handle.placeholder.isdecimal():
        return handle.least or (handle.placeholder if handle.placeholder.isdecimal() else "1"), "schema"
    return (BY_TYPE[handle.type], "schema") if handle.type in BY_TYPE else (MADE_UP_TEXT, "guess")


async def perform(pane: Pane, handle: Handle, point: tuple[float, float], value: str) -> None:
    """The pointer is at the point already."""
    mouse, (x, y) = pane.page.raw.mouse, point
    match handle.gesture:
        case "click":
            await mouse.click(x, y)
        case "double click":
            await mouse.dblclick(x, y)
        case "right click":
            await mouse.click(x, y, button="right")
        case "drag":
            await mouse.down()
            await mouse.move(x + DRAG_PIXELS, y + DRAG_PIXELS, steps=2)
            await mouse.move(x, y)
            await mouse.up()
        case "type" | "enter" | "choose" | "nudge":
            # A field may refuse the form of our value.
            with contextlib.suppress(Error):
                await _change(pane, handle, value)


async def _change(pane: Pane, handle: Handle, value: str) -> None:
    element = (await pane.frame.evaluate_handle(scripts.call("controls.element"), [handle.number])).as_element()
    assert element
    if handle.gesture == "choose":
        await element.select_option(value, timeout=FIELD_MS)
    elif handle.type == "range":
        await element.press("ArrowRight" if handle.value == (handle.least or "0") else "ArrowLeft", timeout=FIELD_MS)
        await element.fill(handle.value, timeout=FIELD_MS)
    else:
        # A made-up colour would spoil the look that is judged next.
        for text in (OTHER_COLOUR, handle.value) if handle.type == "color" else ("", value):
            await element.fill(text, timeout=FIELD_MS)
    if handle.gesture == "enter":
        await pane.page.raw.keyboard.press("Enter")


@contextlib.contextmanager
def answering_the_browser(page: Page) -> Iterator[None]:
    """Accept its dialogs, close new windows, and give a picture or a text where one is asked for."""

    async def close(popup: Page) -> None:
        with contextlib.suppress(Error):
            await popup.close()
            await page.bring_to_front()

    page.on("dialog", _accept)
    page.on("filechooser", _give_file)
    page.context.on("page", close)
    try:
        yield
    finally:
        page.remove_listener("dialog", _accept)
        page.remove_listener("filechooser", _give_file)
        page.context.remove_listener("page", close)


async def _accept(dialog: Dialog) -> None:
    with contextlib.suppress(Error):
        await dialog.accept(dialog.default_value or MADE_UP_TEXT)


async def _give_file(chooser: FileChooser) -> None:
    with contextlib.suppress(Error):
        accepted = await chooser.element.get_attribute("accept") or ""
        if "image/" in accepted or ".png" in accepted:
            picture = base64.b64decode(RED_SQUARE.partition(",")[2])
            await chooser.set_files({"name": "red.png", "mimeType": "image/png", "buffer": picture})
        elif extension := next((each for each in (".md", ".txt") if each in accepted), ""):
            # Any text will do for these. What a file of another kind has to hold, we cannot know.
            await chooser.set_files(
                {"name": f"notes{extension}", "mimeType": "text/plain", "buffer": MARKDOWN.encode()}
            )
