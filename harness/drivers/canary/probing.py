"""Try one instrument after the other."""

from collections.abc import Awaitable, Callable, Mapping

from harness.drivers.rig import Rig
from harness.evidence.instruments import Instrument
from harness.system.errors import Halt

NAME = "dsh-e2e-canary"
LONGEST_CAUSE = 300

Probe = Callable[[], Awaitable[str]]
"""Gives what its instrument has missed, or nothing if that works."""


async def blind_of(rig: Rig, probes: Mapping[Instrument, Probe]) -> dict[Instrument, str]:
    blind = {}
    for instrument, probe in probes.items():
        try:
            missed = await probe()
        except Halt as halt:
            # Neither says anything about the instrument.
            if halt.symptom in ("timeout", "machine") or not rig.running:
                raise
            missed = str(halt).partition("\n")[0][:LONGEST_CAUSE]
        if missed:
            blind[instrument] = missed
    return blind
