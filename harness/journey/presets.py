"""Start a session with each preset, and see which tools it gets."""

import contextlib

from harness.drivers.host import observer
from harness.drivers.rig import Rig
from harness.evidence.plugin_host import PresetRun
from harness.evidence.turn import Turn
from harness.journey.trip import take_turn
from harness.system.errors import Halt, RpcError

USUAL_PRESET = "standard"


async def main_preset(rig: Rig) -> str:
    presets = await rig.presets()
    return USUAL_PRESET if USUAL_PRESET in presets or not presets else presets[0]


async def run_presets(rig: Rig) -> list[PresetRun]:
    return [await run_preset(rig, preset) for preset in await rig.presets()]


async def run_preset(rig: Rig, preset: str) -> PresetRun:
    try:
        session = await rig.session(preset)
    except RpcError as error:
        return PresetRun(preset, refusal=error.reason)
    offered = None
    try:
        turn = await take_turn(session, "Say hello")
        offered = offered_tools(turn)
        problem = "" if turn.logged.ending == "completed" else turn.logged.error or f"it ended as {turn.logged.ending}"
    except Halt as halt:
        if not rig.running:
            raise
        problem = str(halt).splitlines()[0]
        with contextlib.suppress(Halt):
            await session.cancel()
    return PresetRun(preset, "", problem, offered, await observer.registry(rig, session.id))


def offered_tools(turn: Turn) -> dict[str, str] | None:
    requests = turn.native_requests
    return {schema.name: schema.description for schema in requests[0].schemas} if requests else None
