"""What the `dsh_bridge` fixture gives: a host with a bridge, and the steps of the bridge suites in their short form."""

import contextlib
from typing import TYPE_CHECKING

from harness.checks.result import Result
from harness.drivers.host.session import Session
from harness.drivers.llm.answers import Step as Answer
from harness.evidence.acp import Frame
from harness.evidence.turn import Turn
from harness.plans.bridge.account import Account
from harness.plans.bridge.subject import Subject
from harness.run.baseline import Baselines
from harness.run.dsh import Dsh
from harness.run.pool import Starter
from harness.steps.context import Context, Stopped
from harness.steps.engine import Conversation, failing_as
from harness.steps.step import Step
from harness.trials.bridge import routing
from harness.trials.bridge.steps import Stored

if TYPE_CHECKING:
    from harness.report.model import Entry


class Bridge:
    def __init__(self, dsh: Dsh, subject: Subject, start: Starter) -> None:
        self.dsh = dsh
        self.preset = subject.preset
        self.context = Context(dsh, Baselines(start, dsh.case, subject.profile), subject.plugin, dsh.case.report)
        self._account = Account(subject.keys, self.context)

    @property
    def frames(self) -> list[Frame]:
        return self.dsh.engine.frames

    def expect(self, result: Result, hint: str = "") -> "Entry":
        __tracebackhide__ = True
        return self.dsh.expect(self._explained(result, hint))

    def record(self, result: Result, hint: str = "") -> "Entry":
        return self.dsh.record(self._explained(result, hint))

    async def expect_sound_log(self, session: Session, turn: Turn) -> None:
        """The stored log has the turn, will open again, and exports."""
        __tracebackhide__ = True
        self.context.go_to(session).turns.append(turn)
        await self._take(Stored())

    async def session(self, preset: str | None = None) -> Session:
        """A session created with the bridge's preset, or with another."""
        await self._take(*routing.session(preset or self.preset))
        return self.context.track.session

    async def switched_session(self, start: str = "standard", to: str | None = None) -> Session:
        """A blank session that gets its preset from the picker, as every session of the web page does."""
        await self._take(*routing.session(to or self.preset, switched_from=start))
        return self.context.track.session

    async def restart(self) -> None:
        await self._take(routing.RESTART)

    async def turn(self, session: Session, prompt: str, *steps: Answer) -> Turn:
        self.context.go_to(session)
        return await Conversation(self.context).turn(prompt, *steps)

    async def tool_turn(self, session: Session, *, native: bool = False) -> Turn:
        """A turn in which the engine, or the host's own loop, reads a fresh nonce from a file and repeats it."""
        self.context.go_to(session)
        return await Conversation(self.context).read_nonce(native=native)

    async def _take(self, *steps: Step) -> None:
        __tracebackhide__ = True
        self.context.results = []
        with contextlib.suppress(Stopped):
            for step in steps:
                with failing_as(self.context, step.reports_as):
                    await step.take(self.context)
        for result in self.context.results:
            self.expect(result)

    def _explained(self, result: Result, hint: str) -> Result:
        return result if result.ok else result.saying(hint, *self._account())
