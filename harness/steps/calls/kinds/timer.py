"""Timers that repeat. Their first tick may be hours away, so we make one."""

from typing import TYPE_CHECKING

from harness.drivers.exercise.patience import Overdue, patiently
from harness.drivers.host import observer
from harness.evidence.calls import Answer, Input
from harness.steps.calls.kinds.kind import CalledKind

if TYPE_CHECKING:
    from harness.steps.calls.caller import Caller


class TimerKind(CalledKind):
    is_repeated = False

    async def send(self, caller: "Caller", given: Input) -> Answer:
        try:
            thrown = await patiently(caller.rig, observer.ask(caller.rig, "tick", str, name=given.name), "timer")
        except Overdue as overdue:
            # Nobody waits for a timer, so one that never ends holds nothing up.
            if overdue.answer.outcome != "hung":
                raise
            return Answer()
        return Answer(outcome="refused", text=thrown) if thrown else Answer()

    def shown(self, given: Input) -> str:
        return f"a tick of the timer at {given.name}"

    def authored(self, given: Input) -> dict[str, object]:
        """Its name is a line, which the next edit may move."""
        return {"exercise": self.name}
