"""Try our scripts in the page on the canary."""

import contextlib
from collections.abc import Awaitable, Callable

from playwright.async_api import Error

from harness.drivers.canary.probing import LONGEST_CAUSE, NAME, Probe, blind_of
from harness.drivers.rig import Rig
from harness.drivers.ui.bundles import read_slots
from harness.drivers.ui.page import DshPage
from harness.drivers.ui.reading import Reader
from harness.evidence.instruments import IN_THE_PAGE, Instrument, Sight
from harness.system.errors import Halt
from harness.system.waiting import until

SONG = "The canary sings."
# For what the page has written to its console to reach us.
LATE_SECONDS = 20


async def look(rig: Rig) -> Sight:
    await rig.start()
    page = await rig.page(wait=False)
    if not (state := await page.state()).usable and not state.gave_up:
        raise Halt("page.boots", f"the page did not become usable. It shows: {state.text[:300]!r}", symptom="timeout")
    members = {}
    with contextlib.suppress(Error):
        members = await page.raw.evaluate("canaryMembers()")
    # Playwright is the witness that there is something for our scripts to find.
    if state.gave_up or not (await page.sighting(SONG, selector="[data-canary]", seconds=rig.timeouts.page)).visible:
        shown = " ".join((await page.text()).split())[:LONGEST_CAUSE]
        return Sight(dict.fromkeys(IN_THE_PAGE, f"the page does not show its canary plugin, but {shown!r}"), members)

    def probe(function: Callable[[DshPage], Awaitable[str]]) -> Probe:
        async def acting() -> str:
            with page.acting("run its script"):
                return await function(page)

        return acting

    probes: dict[Instrument, Probe] = {"screens": probe(_screens), "page errors": probe(_errors)}
    return Sight(await blind_of(rig, probes), members)


async def _screens(page: DshPage) -> str:
    slots = await read_slots(page, [NAME])
    if not (slots and any(entry.key == "canary" for entry in slots.entries)):
        return "it does not find its canary plugin's entry in a slot"
    # No screen is visited in such a page.
    if page.instance.build.has_older_page:
        return ""
    if not any(each.text == SONG and each.entry for each in (await Reader(page, NAME).read()).texts):
        return "it does not find its canary plugin's text on the screen"
    return "" if (await page.run("holdings.of", NAME))["handles"] else "it does not find its canary plugin's timer"


async def _errors(page: DshPage) -> str:
    async def has_seen_it() -> bool:
        return any(each.kind == "crash" and each.owner == NAME and each.thrown for each in await page.errors())

    return "" if await until(has_seen_it, LATE_SECONDS) else "it misses the crash of its canary plugin's component"
