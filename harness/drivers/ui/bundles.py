"""What a loaded page knows of client bundles, slots and design tokens."""

import re

import msgspec

from harness.drivers.ui.page import DshPage
from harness.evidence.plugin_host import ClientBundle
from harness.evidence.slots import Entry, MenuItem, Slots, UnmetWish

DEFINITION = re.compile(r"""(--[\w-]{1,200})(?:\s*:|\\?["'`])""", re.ASCII)


async def read_bundles(page: DshPage, *, tokens: bool) -> ClientBundle:
    with page.acting("read the boot list"):
        boot_list, styles, paths = await page.run("host.boot")
    # A component that is not on screen has not added its styles yet, so the bundles' text is searched as well.
    texts = [styles, *[await page.served.script(path) for path in paths]] if tokens else []
    return ClientBundle(boot_list, {token for text in texts for token in DEFINITION.findall(text)})


async def read_slots(page: DshPage, owners: list[str]) -> Slots | None:
    """What these packages have put into slots. None if this host's page does not let us see it."""
    with page.acting("read the slots"):
        if not (listed := await page.run("slots.list", owners)):
            return None
        paths = (await page.run("host.boot"))[2] if listed["unmet"] else []
    code = "".join([await page.served.script(path) for path in paths])
    unmet = []
    for wish in listed["unmet"]:
        # A slot exists only while the entry that declares it does.
        is_known = bool(re.search(rf'"{re.escape(wish["slot"])}": ?\{{\s*kind:', code))
        unmet.append(UnmetWish(wish["owner"], wish["slot"], await page.served.place_in(wish["stack"]), is_known))
    entries = msgspec.convert(listed["entries"], list[Entry])
    return Slots(entries, unmet, listed["slots"], listed["awaited"], listed["services"])


async def read_menu_items(page: DshPage, owners: list[str]) -> list[MenuItem]:
    """What these packages have added to the composer's menu. A command may be there twice, to decorate it."""
    with page.acting("read the commands"):
        return list(dict.fromkeys(msgspec.convert(await page.run("commands.list", owners), list[MenuItem])))
