"""The stages that use the host while the plugin is in it: turns, presets and export."""

import os
from collections.abc import AsyncIterator
from typing import Any

from harness.checks import export, log, plugin_history, plugin_tools
from harness.checks import turn as turn_checks
from harness.checks.result import Result, failed, inconclusive
from harness.drivers.host.client import EXPORT_ROUTE
from harness.drivers.host.session import Session
from harness.drivers.llm.answers import Reply, call, echo
from harness.evidence.model import ModelRequest
from harness.evidence.turn import Turn
from harness.journey.baseline import OLD_PROMPT
from harness.journey.presets import main_preset, offered_tools, run_presets
from harness.journey.trip import Trip, take_turn

NONCE_FILE = "dsh-e2e-note.txt"


async def turns(trip: Trip) -> AsyncIterator[Result]:
    """A plain turn, a call of one of the host's own tools, and a turn after that call."""
    session = await trip.rig.session(await main_preset(trip.rig))
    trip.last_turn = first = await take_turn(session, "Say hello")
    yield turn_checks.completed(first)
    if first.logged.ending != "completed":
        return
    result = await _call_built_in(trip, session, first)
    yield result
    if result.verdict != "fail":
        trip.last_turn = await take_turn(session, "Say goodbye")
        yield turn_checks.completed(trip.last_turn)


async def _call_built_in(trip: Trip, session: Session, first: Turn) -> Result:
    nonce, workspace = os.urandom(6).hex(), trip.rig.home.workspace
    (workspace / NONCE_FILE).write_text(nonce, encoding="utf-8")
    # None of these needs the sandbox.
    harmless: dict[str, tuple[dict[str, Any], str]] = {
        "read": ({"file_path": NONCE_FILE}, nonce),
        "glob": ({"pattern": NONCE_FILE}, NONCE_FILE),
        "working_directory": ({}, workspace.name),
    }
    # A tool of the same name with another description is the plugin's own, which we must not call.
    hosts = {tool for run in trip.before.presets.values() for tool in (run.offered or {}).items()}
    offered = offered_tools(first) or {}
    name = next((name for name in harmless if (name, offered.get(name)) in hosts), None)
    if name is None:
        cause = f"the preset {first.preset} offers the scripted model none of the host's {', '.join(harmless)}"
        return inconclusive(cause, "name a call under `expect` in dsh-e2e.yaml").named("turn.tool_result")
    arguments, proof = harmless[name]

    def step(request: ModelRequest) -> Reply:
        return call(name, arguments) if name in request.tools and not request.results else echo(request)

    turn = await take_turn(session, f"Call {name}", step)
    result = turn_checks.tool_returned(turn, name, proof)
    return turn_checks.completed(turn) if result and turn.logged.ending != "completed" else result


async def old_session(trip: Trip) -> AsyncIterator[Result]:
    assert trip.old_session
    yield plugin_history.old_session_resumes(await take_turn(trip.old_session, "Go on"), OLD_PROMPT)


async def presets(trip: Trip) -> AsyncIterator[Result]:
    runs, before = await run_presets(trip.rig), trip.before.presets
    yield plugin_tools.presets_start(runs, before)
    yield plugin_tools.presets_answer(runs, before)
    yield plugin_tools.none_hidden(runs, before)
    yield plugin_tools.report_changes(runs, before)
    for run in runs:
        for column, text in plugin_tools.changes(run, before.get(run.preset)).items():
            trip.cell(f"Tools by preset, dsh {trip.rig.build.version}", run.preset, column, text)
    if gone := [preset for preset in before if all(run.preset != preset for run in runs)]:
        trip.note(f"the plugin removes the presets {', '.join(gone)}")


async def export_all(trip: Trip) -> AsyncIterator[Result]:
    """The export reads the stored log, so it shows a row that the live session hides."""
    assert trip.last_turn
    for session in trip.rig.sessions:
        status = (await trip.rig.request("HEAD", EXPORT_ROUTE, params={"sessionId": session.id})).status_code
        if status != 200 and session.log_path:
            # Our own reader names the row, and spares the boot that getting the host's reason takes.
            judged = log.valid(session.log_path)
            refusal = failed(f"{judged.message}\nThe export of {session.id} gives {status}.", judged.blame or "unknown")
            yield refusal.named(judged.id) if judged.verdict == "fail" else export.downloads(await session.export())
            return
    yield export.downloads(await trip.rig.adopt(trip.last_turn.session).export())
