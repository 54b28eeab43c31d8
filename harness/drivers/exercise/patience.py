"""Wait for a made-up call only while something can still end it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from harness.drivers.host import observer
from harness.drivers.host.instance import Instance
from harness.evidence.calls import Answer
from harness.evidence.contribution import PendingCall
from harness.system.waiting import until

T = TypeVar("T")

LOOK_SECONDS = 1
WAITING_SECONDS = 5
CANCEL_SECONDS = 1
# The part of a turn's deadline that one call may keep busy for.
BUSY_SHARE = 0.5
NEVER_ENDS = "it never ends: nothing that it started could wake it, and it ignores the cancel"


class Overdue(Exception):
    """We stopped waiting for a call. `answer` says how it stood."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer


async def patiently(
    instance: Instance, work: Awaitable[T], kind: str, cancel: Callable[[], Awaitable[object]] | None = None
) -> T:
    """Await work that calls a contribution of this kind. Without `cancel`, dropping the work cancels the call."""
    task, loop = asyncio.ensure_future(work), asyncio.get_running_loop()
    began = loop.time()
    try:
        while not (await asyncio.wait([task], timeout=LOOK_SECONDS))[0]:
            # An older one is the page's, or was given up on.
            ours = [call for call in await _pending(instance, kind) if call.age <= loop.time() - began + LOOK_SECONDS]
            if (call := next((each for each in ours if _is_overdue(instance, each)), None)) and not task.done():
                await cancel() if cancel else task.cancel()
                answer = await _give_up(instance, call)
                if cancel:
                    await task
                raise Overdue(answer)
        return task.result()
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


async def _pending(instance: Instance, kind: str) -> list[PendingCall]:
    try:
        async with asyncio.timeout(instance.timeouts.turn * BUSY_SHARE):
            return [call for call in await observer.pending_calls(instance) if call.kind == kind]
    except TimeoutError:
        raise Overdue(Answer(outcome="froze", text="it never ends, and freezes the whole host")) from None


def _is_overdue(instance: Instance, call: PendingCall) -> bool:
    return call.age > {"stuck": 0, "waits": WAITING_SECONDS}.get(call.state, instance.timeouts.turn * BUSY_SHARE)


async def _give_up(instance: Instance, call: PendingCall) -> Answer:
    async def has_ended() -> bool:
        return all(other.name != call.name or other.age < call.age for other in await _pending(instance, call.kind))

    # A route's call always ends with its connection.
    heeds_cancel = call.kind != "route" and await until(has_ended, CANCEL_SECONDS)
    await observer.abandon_calls(instance, call.kind)
    if heeds_cancel or call.state in ("works", "waits"):
        doing = "working" if call.state == "works" else "waiting"
        return Answer(outcome="waits", text=f"it was still {doing} when cancelled")
    if call.kind == "route":
        return Answer(outcome="hung", text="its answer never ends, and nothing that it started could end it")
    polls = f"it never ends: it has polled for {call.age:.0f} s, and it ignores the cancel"
    return Answer(outcome="hung", text=polls if call.state == "polls" else NEVER_ENDS)
