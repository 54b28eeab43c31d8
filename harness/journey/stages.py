"""The order of the stages, and how one is run."""

import re
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

import msgspec

from harness.checks.result import Result, failed
from harness.journey import arrival, departure, use
from harness.journey.trip import Trip
from harness.run.case import result_of
from harness.system.errors import Halt

Steps = Callable[[Trip], AsyncIterator[Result]]
# Host.guard ends its messages with the host's log, which also holds the bare host's warnings.
HOST_LOG = re.compile(r"\n(The end of its log:\n.*|The host printed nothing\.)", re.DOTALL)


@dataclass(frozen=True)
class Stage:
    """It is reached if nothing failed in the stage that it `needs`. A control runs `control`, if it has one."""

    name: str
    title: str
    steps: Steps
    needs: str = ""
    control: Steps | None = None


async def _expectations(trip: Trip) -> AsyncIterator[Result]:
    if trip.expectations:
        from harness.expectations.stage import verify

        async for result in verify(trip.rig, trip.expectations):
            yield result


STAGES = (
    Stage("install", "install it with dsh plugin add", arrival.add, control=arrival.add_and_remove_another),
    Stage("compose", "find its rows in --dump-config", arrival.compose, "install"),
    Stage("patch", "see that its whole patch applies", arrival.patch, "compose"),
    Stage("boot", "start the host", arrival.boot, "compose"),
    Stage("turns", "run turns and a built-in tool call", use.turns, "boot"),
    Stage("presets", "start every preset and compare the tools", use.presets, "turns"),
    Stage("old session", "resume a session from before the install", use.old_session, "turns"),
    Stage("page", "load the page", arrival.load_page, "boot"),
    Stage("expectations", "verify the config's expectations", _expectations, "turns"),
    Stage("export", "export the sessions", use.export_all, "turns"),
    Stage("restart", "restart the host and open the history", departure.restart, "export"),
    Stage("resume", "resume the session", departure.resume_session, "restart"),
    Stage("export again", "export the resumed session", use.export_all, "restart"),
    Stage("remove", "remove the plugin", departure.remove, "export again", arrival.add_and_remove_another),
    Stage("reopen", "restart and open the history without it", departure.reopen, "remove"),
    Stage("isolation", "look for files and processes left behind", departure.leave, "boot"),
)
BY_NAME = {stage.name: stage for stage in STAGES}


async def run_steps(steps: Steps, trip: Trip) -> list[Result]:
    """If the host crashes, that is the one finding: whatever else went wrong then follows from it."""
    results = []
    try:
        async for result in steps(trip):
            results.append(result)
    except Halt as halt:
        result = result_of(halt)
        message = HOST_LOG.sub(lambda _: f"\n{trip.host_words()}", result.message)
        results.append(msgspec.structs.replace(result, message=message))
    if trip.crashed:
        await trip.rig.host.process.exited()
        return [*filter(None, results), _crash(trip)]
    return results


def _crash(trip: Trip) -> Result:
    host = trip.rig.host
    host.exit_explained = True
    used = trip.last_turn or trip.rig.model.requests or any(session.unfinished for session in trip.rig.sessions)
    when = "during or after a turn" if used else "after it had become ready"
    crash = failed(f"the host exited with code {host.process.returncode} {when}\n{trip.host_words()}")
    return crash.named("turn.host_alive") if used else crash.named("boot.ready")
