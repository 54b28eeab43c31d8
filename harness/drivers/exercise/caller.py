"""What all made-up calls share: they are guarded, their errors are collected, and none is awaited for long."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from harness.drivers.exercise.values import Values
from harness.drivers.host import observer
from harness.drivers.host.guard import Guard
from harness.drivers.rig import Rig
from harness.evidence.contribution import Attempt, Outcome, PendingCall, Registered
from harness.system.waiting import until

T = TypeVar("T")
LOOK_SECONDS = 1
WAITING_SECONDS = 5
CANCEL_SECONDS = 1
# Parts of the deadline for a turn: for one call that keeps busy, and until a turn begins no further call.
BUSY_SHARE, TURN_SHARE = 0.5, 0.3
LONGEST_INPUT = 400
NEVER_ENDS = "it never ends: nothing that it started could wake it, and it ignores the cancel"


class Frozen(Exception):
    """A call keeps the host's only thread to itself."""


@dataclass(frozen=True)
class Overdue:
    """A call that we stopped waiting for."""

    name: str
    outcome: Outcome
    text: str


def shown(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= LONGEST_INPUT else f"{text[:LONGEST_INPUT]}…"


class Caller:
    """`current` is what was called last, and `latest` the input of that call."""

    def __init__(self, rig: Rig, guard: Guard, values: Values) -> None:
        self.rig = rig
        self.guard = guard
        self.values = values
        self.current: Registered | None = None
        self.latest = ""

    def begin(self, input: str, **facts: Any) -> Attempt:
        self.latest = input
        self.rig.store.event(f"made-up call: {input}")
        return Attempt(input=input, **facts)

    def finish(self, attempt: Attempt, overdue: Overdue | None = None) -> Attempt:
        """Give it what the plugin threw and what was stopped since the call before."""
        attempt.stopped += [stopped.reason for stopped in self.guard.stopped()]
        attempt.errors += observer.take_errors(self.rig, lambda error: bool(attempt.stopped) or not error.is_unheard)
        if overdue:
            attempt.outcome, attempt.text = overdue.outcome, overdue.text
        return attempt

    async def patiently(
        self, work: Awaitable[T], kind: str, cancel: Callable[[], Awaitable[None]] | None = None
    ) -> tuple[T | None, Overdue | None]:
        """Await work that calls contributions of this kind. Without `cancel`, dropping the work cancels the call."""
        task = asyncio.ensure_future(work)
        loop = asyncio.get_running_loop()
        began = loop.time()
        try:
            while not (await asyncio.wait([task], timeout=LOOK_SECONDS))[0]:
                # An older one is the page's, or was given up on.
                ours = [call for call in await self._pending(kind) if call.age <= loop.time() - began + LOOK_SECONDS]
                if (call := next(filter(self._is_overdue, ours), None)) and not task.done():
                    if cancel:
                        await cancel()
                    else:
                        task.cancel()
                    overdue = await self._give_up(call)
                    return await task if cancel else None, overdue
            return task.result(), None
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    async def _pending(self, kind: str) -> list[PendingCall]:
        try:
            async with asyncio.timeout(self.rig.timeouts.turn * BUSY_SHARE):
                return [call for call in await observer.pending_calls(self.rig) if call.kind == kind]
        except TimeoutError:
            raise Frozen from None

    def _is_overdue(self, call: PendingCall) -> bool:
        patience = {"stuck": 0, "waits": WAITING_SECONDS}.get(call.state, self.rig.timeouts.turn * BUSY_SHARE)
        return call.age > patience

    async def _give_up(self, call: PendingCall) -> Overdue:
        async def has_ended() -> bool:
            return all(other.name != call.name or other.age < call.age for other in await self._pending(call.kind))

        # A route's call always ends with its connection.
        heeds_cancel = call.kind != "route" and await until(has_ended, CANCEL_SECONDS)
        await observer.abandon_calls(self.rig, call.kind)
        if heeds_cancel or call.state in ("works", "waits"):
            return Overdue(
                call.name, "waits", f"it was still {'working' if call.state == 'works' else 'waiting'} when cancelled"
            )
        if call.kind == "route":
            return Overdue(call.name, "hung", "its answer never ends, and nothing that it started could end it")
        polls = f"it never ends: it has polled for {call.age:.0f} s, and it ignores the cancel"
        return Overdue(call.name, "hung", polls if call.state == "polls" else NEVER_ENDS)
