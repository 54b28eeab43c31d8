"""What a plugin holds in an open page, which unloads it when the host switches it off and loads it anew afterwards."""

import re
from dataclasses import replace
from typing import Any

from harness.drivers.host.reload import SETTLE_SECONDS, reload
from harness.drivers.ui.page import DshPage
from harness.drivers.ui.served import first_frame, is_in_library, is_minified
from harness.evidence.holdings import Handle, Holdings, Reload
from harness.system.waiting import until

# Not each by name, because which ones it makes may depend on a setting that has changed since.
ENTRIES = "anything in the slots of the open page"
IN_APPLY = re.compile(r"^ *at [^(\n]*\bapply\b", re.MULTILINE)


async def reload_with_page(page: DshPage, plugin: str) -> Reload:
    before = off = after = await _holdings(page, plugin)
    known_errors = len(page.recording.errors())

    async def has_let_go() -> bool:
        nonlocal off
        off = await _holdings(page, plugin)
        return not off.is_running and all(each.at_import or each.is_library for each in off.handles)

    async def is_back() -> bool:
        nonlocal after
        after = await _holdings(page, plugin)
        return after.is_running and set(before.lasting) <= set(after.listed)

    if not before.is_running:
        return await reload(page.instance, plugin)
    in_host = await reload(page.instance, plugin, lambda: until(has_let_go, SETTLE_SECONDS))
    if in_host.failure or in_host.declined:
        return in_host
    await until(is_back, page.instance.timeouts.page / 6)
    errors = [error.account for error in (await page.errors())[known_errors:]]
    failure = "" if after.is_running else "\n".join(["the open page cannot load it again", *errors[:3]])
    return replace(in_host, in_page=Reload(before, off, after, failure))


async def _holdings(page: DshPage, plugin: str) -> Holdings:
    with page.acting("see what the plugin holds"):
        held = await page.run("holdings.of", plugin)
    listed = [ENTRIES] * held["fillsSlots"]
    handles = [handle for each in held["handles"] if (handle := await _handle(page, plugin, each))]
    return Holdings(is_running=held["isRunning"], listed=listed, lasting=listed * held["fromStart"], handles=handles)


async def _handle(page: DshPage, plugin: str, noted: dict[str, Any]) -> Handle | None:
    if not (frame := first_frame(page.served.translate(noted["stack"])[0])):
        return None
    at = await page.served.locate(frame)
    return Handle(
        id=noted["id"],
        kind=noted["kind"],
        package=plugin,
        file=at.file,
        line=at.line,
        code=at.code,
        is_library=is_in_library(frame, at.file) or is_minified(frame, at.file),
        at_import=noted["atImport"],
        in_apply=bool(IN_APPLY.search(noted["stack"])),
    )
