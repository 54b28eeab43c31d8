"""Run turns whatever a plugin does to them, and see which tools each preset gets."""

import contextlib
import os
from dataclasses import replace

from harness.drivers.host import observer
from harness.drivers.host.session import Session
from harness.drivers.llm.answers import Step
from harness.drivers.rig import Rig
from harness.evidence.plugin_host import PresetRun
from harness.evidence.turn import Turn
from harness.system.errors import Halt, RpcError

USUAL_PRESET = "standard"
OLD_PROMPT = "Remember this from before the install"
# Time for a child that is ending by itself, for example because its stdin closed.
LINGER_SECONDS = 3
MOST_REQUESTS = 10


async def chat(session: Session, prompt: str, step: Step | None = None) -> Turn:
    """A plugin may ask the model any number of things. The turn keeps only the agent's requests, which offer tools."""
    steps = [step or f"Reply {os.urandom(4).hex()}."] * MOST_REQUESTS
    turn = await session.turn(f"{prompt} ({os.urandom(3).hex()})", *steps, optional=True, approve=True, answers=True)
    return replace(turn, requests=[request for request in turn.requests if request.schemas] or turn.requests)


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
    offered, schemas = None, []
    try:
        turn = await chat(session, "Say hello")
        offered, schemas = offered_tools(turn), [each for sent in turn.native_requests[:1] for each in sent.schemas]
        problem = "" if turn.logged.ending == "completed" else turn.logged.error or f"it ended as {turn.logged.ending}"
    except Halt as halt:
        if not rig.running:
            raise
        problem = str(halt).splitlines()[0]
        with contextlib.suppress(Halt):
            await session.cancel()
    return PresetRun(preset, "", problem, offered, await observer.registry(rig, session.id), schemas)


def offered_tools(turn: Turn) -> dict[str, str] | None:
    requests = turn.native_requests
    return {schema.name: schema.description for schema in requests[0].schemas} if requests else None
