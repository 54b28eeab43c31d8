"""What the `dsh` fixture gives: a rig that also takes results."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any

from harness.checks import contributions, log
from harness.checks.result import Result, cause_of, failed, one_for_each_cause
from harness.checks.turn import followed_script
from harness.drivers.host import observer
from harness.drivers.rig import Rig
from harness.evidence.boot import RowState
from harness.evidence.records import Defect
from harness.report.model import Entry
from harness.run.blame import Facts, blame
from harness.run.case import Case
from harness.steps import swallowed
from harness.system.errors import Halt

SETTLE_SECONDS = 5


class Dsh(Rig):
    case: Case
    closed = False
    earlier_sessions = 0
    # Whether this test is a plan, whose runner watches the host.
    planned = False
    # What is wrong with the plugin's rows, which fails the test unless it looks at the rows itself.
    doubts: Sequence[Result] = ()
    # What sees that the plugin runs, once the host has first started.
    vet: Callable[[], Awaitable[None]] | None = None

    async def start(self) -> None:
        await super().start()
        vet, self.vet = self.vet, None
        if vet and not self.planned:
            await vet()

    def edit_patch(self, entries: Sequence[Mapping[str, Any]] | str) -> None:
        """A test that sets rows of its own may mean to break the plugin."""
        super().edit_patch(entries)
        if isinstance(entries, str) or any(
            "id" in each and each not in self.profile.patch_entries() for each in entries
        ):
            self.vet = None

    def expect(self, result: Result, *, known: Defect | None = None) -> Entry:
        """Record a check's result, and end the test unless it passes or shows the known defect."""
        __tracebackhide__ = True
        return self.case.expect(self._judged(result), known=known)

    def record(self, result: Result, *, known: Defect | None = None) -> Entry:
        """Record a check's result and go on. If it is a problem, the test fails at its end."""
        return self.case.record(self._judged(result), known=known)

    async def rows(self) -> list[RowState]:
        self.doubts = ()
        return await super().rows()

    def audit(self) -> None:
        """Record what went wrong without the test noticing."""
        if self.planned:
            return
        for doubt in () if self.altered else self.doubts:
            self.case.record(doubt)
        for fault in self._swallowed():
            self.case.record(fault)
        # A turn that breaks leaves its steps unused, and its own error is what tells why.
        errors = [error for session in self.sessions for error in session.errors]
        if problems := self.model.take_problems():
            self.case.record(
                followed_script(problems).saying(*(f"a turn ended as error: {error}" for error in errors[:3]))
            )
        if hasattr(self, "host") and not self.running and not self.host.exit_explained:
            message = f"the host exited with code {self.host.process.returncode}\n{self.host.log_end()}"
            self.record(failed(message).named("turn.host_alive"))

    def _swallowed(self) -> list[Result]:
        """The programming errors of the plugin under test, which the runner looks for after each step of a plan."""
        own = (each for each in observer.thrown(self) if each.plugin and each.plugin == self.case.plugin)
        faults = one_for_each_cause(map(contributions.swallowed, swallowed.faults_in(self, own)))
        return [fault for fault in faults if cause_of(fault) not in map(cause_of, self.case.problems)]

    async def settle(self) -> bool:
        """Have the host write out this test's logs, and say whether it is healthy and no turn is running."""
        try:
            async with asyncio.timeout(SETTLE_SECONDS):
                if self.case.problems:
                    for session in self.sessions:
                        await session.flush()
                return not any(session.unfinished for session in self.sessions)
        except (Halt, TimeoutError):
            return False

    async def close(self) -> None:
        self.closed = True
        await super().close()

    def tidy(self) -> None:
        """Forget the last test, once its evidence has been kept."""
        if self.closed:
            self.discard()
        else:
            self.planned, self.doubts = False, ()
            self.model.forget()
            self.store.clear()
            self.earlier_sessions += len(self.sessions)
            self.sessions.clear()

    def _judged(self, result: Result) -> Result:
        if result.id == "log.valid" and not result.ok and self.running and not self.build.tested:
            # The result does not say whose log it is about.
            exported = [self.host.client.exports_now(session.id) for session in self.sessions]
            result = log.as_host_decides(result, opens=bool(exported) and all(exported))
        if not result.ok and self.case.plugin:
            result = contributions.explained(result, observer.thrown(self), partial(self.owner_of, self.case.plugin))
        return blame(result, Facts(bare=self.bare))


def hosts_of(case: Case) -> list[Dsh]:
    return [rig for rig in case.rigs if isinstance(rig, Dsh)]
