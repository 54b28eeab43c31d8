"""The stages after the first stop: restart, resume, removal, and what is left behind."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator

from harness.checks import isolation, plugin_boot, plugin_history, plugin_tools, resume, uninstall
from harness.checks import turn as turn_checks
from harness.checks.result import Result, passed
from harness.drivers.host import observer
from harness.journey.presets import offered_tools
from harness.journey.trip import Trip, home_files, take_turn
from harness.system.errors import Halt
from harness.system.waiting import until

# How long after a turn we watch for a crash. The stages in between mostly take longer anyway.
AFTERMATH_SECONDS = 2
# Some tools arrive after the ready line, such as those of an MCP server.
LATE_TOOLS_SECONDS = 10


async def restart(trip: Trip) -> AsyncIterator[Result]:
    rig = trip.rig
    assert trip.last_turn
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(rig.host.process.exited(), trip.last_turn.ended + AFTERMATH_SECONDS - time.time())
    if not rig.running:
        return
    earlier = await observer.registry(rig)
    await trip.stop()
    try:
        await rig.start()
    except Halt as halt:
        raise Halt("resume.boot", f"on its second start, {halt}") from None
    rows = plugin_boot.rows_started(await rig.rows(), await observer.parts(rig), trip.composition, trip.before)
    yield rows.named("resume.boot")

    async def tools_are_back() -> bool:
        now = await observer.registry(rig)
        return not (now and earlier) or set(now.visible) >= set(earlier.visible)

    if rows:
        await until(tools_are_back, LATE_TOOLS_SECONDS)
        yield plugin_history.histories_open(await _history_errors(trip))


async def resume_session(trip: Trip) -> AsyncIterator[Result]:
    before = trip.last_turn
    assert before
    after = await take_turn(trip.rig.adopt(before.session), "Say hello again")
    yield turn_checks.completed(after).named("resume.turn")
    if after.logged.ending == "completed":
        yield resume.same_preset(before, after)
        yield plugin_tools.none_lost(offered_tools(before), offered_tools(after))
        if before.requests:
            yield resume.history_kept(before, after)


async def remove(trip: Trip) -> AsyncIterator[Result]:
    await trip.stop()
    if trip.plugin:
        await trip.rig.remove_plugin(trip.plugin.name)
        yield passed(f"`dsh plugin remove` removed {trip.plugin.name}").named("uninstall.remove")


async def reopen(trip: Trip) -> AsyncIterator[Result]:
    try:
        await trip.rig.start()
    except Halt as halt:
        raise Halt("uninstall.rows", f"after the removal, {halt}") from None
    yield (rows := uninstall.no_row_left(await trip.rig.rows(), trip.before.dead_rows))
    if rows:
        yield uninstall.history_opens(await _history_errors(trip))


async def leave(trip: Trip) -> AsyncIterator[Result]:
    await trip.stop()
    yield isolation.kept_to_dsh_home(home_files(trip.rig), trip.before.home_files)
    processes = isolation.left_no_process(trip.survivors)
    yield processes if trip.before.leaves_processes else processes.blaming("plugin")


async def _history_errors(trip: Trip) -> dict[str, str]:
    return {session.id: await session.history_error() for session in trip.rig.sessions if session.log_path}
