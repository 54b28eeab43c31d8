"""The stages that bring the plugin in: install, compose, boot and page."""

import asyncio
import json
import re
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import TYPE_CHECKING

from harness.checks import install, page, plugin_boot, plugin_page
from harness.checks.result import Result, passed
from harness.drivers.host import observer
from harness.drivers.host.composition import dump_config
from harness.drivers.packages.contents import client_sources
from harness.evidence.page import PageState
from harness.journey.trip import Trip
from harness.session_log import write_log
from harness.session_log.header import home_folder
from harness.system import paths

if TYPE_CHECKING:
    from harness.drivers.ui.page import DshPage

DEFAULT_MODEL_ROW = "agent-default-model"
OUTSIDE_RESOURCE = re.compile(r"Failed to load resource: .* (https?://(?!127\.0\.0\.1[:/])\S+)$")


async def add(trip: Trip) -> AsyncIterator[Result]:
    _store_old_session(trip)
    if trip.plugin:
        name = await trip.rig.add_plugin(trip.plugin)
        yield passed(f"`dsh plugin add` installed {name}@{trip.plugin.version}").named("install.add")


async def add_and_remove_another(trip: Trip) -> AsyncIterator[Result]:
    """The control for the package manager, which needs something to install."""
    await trip.rig.remove_plugin(await trip.rig.add_plugin(paths.PLUGINS / "sound" / "reviewer"))
    yield passed("a sound plugin is installed and removed").named("install.add")


async def compose(trip: Trip) -> AsyncIterator[Result]:
    rig, before = trip.rig, trip.before.composition
    trip.composition = composition = await dump_config(rig)
    if not trip.plugin:
        return
    yield install.rows_composed(trip.plugin.name, composition, before)
    for row in rig.profile.rows:
        if not composition.row(row):
            trip.note(f"the config sets the row {row!r}, which does not exist")
    ours, usual = composition.row(DEFAULT_MODEL_ROW), before.row(DEFAULT_MODEL_ROW)
    if ours and usual and ours.config != usual.config:
        trip.note("the plugin changes the default model; the journey puts it back, so that the scripted model answers")
        rig.edit_patch([*rig.profile.patch_entries(), {"id": DEFAULT_MODEL_ROW, "config": usual.config}])


async def patch(trip: Trip) -> AsyncIterator[Result]:
    if trip.plugin:
        yield install.patch_applies(trip.plugin.name, trip.composition)


async def boot(trip: Trip) -> AsyncIterator[Result]:
    # The browser starts on another core meanwhile. If it cannot, the page's stage tries again and says why.
    browser = asyncio.ensure_future(trip.rig.browser.connect())
    try:
        await trip.rig.start()
    finally:
        await asyncio.gather(browser, return_exceptions=True)
    rows, parts = await trip.rig.rows(), await observer.parts(trip.rig)
    for part in parts:
        if part.waits_for and part not in trip.before.parts:
            trip.note(f"a part of row {part.row} has not run: it waits for {', '.join(part.waits_for)}")
    yield plugin_boot.rows_started(rows, parts, trip.composition, trip.before)


async def load_page(trip: Trip) -> AsyncIterator[Result]:
    try:
        opened = await trip.rig.page(wait=False)
        results = [result async for result in _judge_page(trip, opened)]
        opened.recording.keeps_trace = not all(results)
    finally:
        await trip.rig.close_pages()
    for result in results:
        yield result


async def _judge_page(trip: Trip, opened: "DshPage") -> AsyncIterator[Result]:
    from harness.drivers.ui.bundles import read_bundles

    state = await opened.state()
    sources = client_sources(trip.plugin, trip.sources) if trip.plugin else {}
    bundles = await read_bundles(opened, tokens=bool(sources)) if state.usable else None
    # A component may throw just after the page has become usable.
    trip.page = _without_outside_resources(trip, replace(state, errors=opened.recording.errors()))
    boots = page.boots(trip.page)
    yield plugin_page.with_wrong_id(boots, trip.plugin.name, sources) if trip.plugin else boots
    if trip.plugin and bundles:
        yield (listed := plugin_page.bundle_listed(trip.plugin, sources, bundles))
        if listed and sources:
            yield plugin_page.tokens_defined(sources, bundles)


def _without_outside_resources(trip: Trip, state: PageState) -> PageState:
    """Whether this machine reaches another site says nothing about the plugin."""
    errors = []
    for error in state.errors:
        if outside := OUTSIDE_RESOURCE.match(error.text):
            trip.note(f"the page could not load {outside[1]}")
        else:
            errors.append(error)
    return replace(state, errors=errors)


def _store_old_session(trip: Trip) -> None:
    """Move the session that the host without the plugin wrote into this home."""
    home = trip.rig.home
    there, here = (json.dumps(root, ensure_ascii=False)[1:-1] for root in (trip.before.root, str(home.root)))
    header, *rows = (json.loads(line.replace(there, here)) for line in trip.before.log)
    write_log(home.dsh / home_folder(header["id"], header["cwd"]) / trip.before.log_name, header, rows)
    trip.old_session = trip.rig.adopt(header["id"])
