"""A home with hundreds of sessions, for a plugin that may read them."""

import asyncio
import re
import time

from harness.checks import turn
from harness.drivers.host import observer
from harness.drivers.host.history import MANY_SESSIONS, store_many_sessions
from harness.drivers.host.presets import chat
from harness.evidence.contribution import Callback
from harness.steps.context import Context
from harness.steps.step import TrialStep
from harness.system.waiting import until

# The host's services for stored sessions, and their files. A plugin that names none is spared the sessions.
WAYS_TO_HISTORY = re.compile(
    r"session(Query|Persistence|ProjectionCache|Controller)|\.jsonl\.zstd|\([^()\n]*['\"]sessions['\"]\s*[,)]"
)
LONGEST_SECONDS = 30
# Work that opens no further log for this long is over.
QUIET_SECONDS = 2
TURNS = 3


class ManySessions(TrialStep):
    """Store them while the host is stopped."""

    verb = "many_sessions"
    needs = "nothing"
    many_sessions: None = None

    async def take(self, context: Context) -> None:
        await asyncio.to_thread(store_many_sessions, context.rig.home, await context.baseline())


class TurnsWithHistory(TrialStep):
    """Run turns. A plugin may go through the stored sessions once, but should not do so in every turn."""

    verb = "turns_with_history"
    turns_with_history: None = None

    async def take(self, context: Context) -> None:
        for _ in range(TURNS):
            context.expect(turn.completed(await chat(context.track.session, "Go on")))
        for each in await _scanners(context):
            reason = (
                f"it opens the logs of the stored sessions again at every turn, here in a home with {MANY_SESSIONS}"
            )
            context.mark(each.kind, each.name, "suspect", f"{reason}\n{each.source_line}")


async def _scanners(context: Context) -> list[Callback]:
    """The callbacks that went through the logs in each turn, which they may still be doing."""
    found: list[Callback] = []
    opened, quiet_from = 0, 0.0

    async def is_settled() -> bool:
        nonlocal found, opened, quiet_from
        callbacks = await observer.callbacks(context.rig, context.plugin_name or "")
        found = [each for each in callbacks if each.scans >= TURNS]
        if (now := sum(each.logs_opened for each in callbacks)) > opened:
            opened, quiet_from = now, time.monotonic() + QUIET_SECONDS
        return bool(found) or time.monotonic() > quiet_from

    await until(is_settled, LONGEST_SECONDS)
    return found
