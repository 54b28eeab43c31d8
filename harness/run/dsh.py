"""What the `dsh` fixture gives: a rig that also takes results."""

import asyncio

from harness.checks.result import Result, failed
from harness.checks.turn import followed_script
from harness.drivers.rig import Rig
from harness.evidence.records import Defect
from harness.report.model import Entry
from harness.run.case import Case
from harness.system.errors import Halt

SETTLE_SECONDS = 5


class Dsh(Rig):
    case: Case
    closed = False
    earlier_sessions = 0

    @property
    def bare(self) -> bool:
        return self.profile.bare and not self.altered

    def expect(self, result: Result, *, known: Defect | None = None) -> Entry:
        """Record a check's result, and end the test unless it passes or shows the known defect."""
        __tracebackhide__ = True
        return self.case.expect(self._blamed(result), known=known)

    def record(self, result: Result, *, known: Defect | None = None) -> Entry:
        """Record a check's result and go on. If it is a problem, the test fails at its end."""
        return self.case.record(self._blamed(result), known=known)

    def audit(self) -> None:
        """Record what went wrong without the test noticing."""
        if problems := self.model.take_problems():
            self.case.record(followed_script(problems))
        if hasattr(self, "host") and not self.running and not self.host.exit_explained:
            message = f"the host exited with code {self.host.process.returncode}\n{self.host.log_end()}"
            self.record(failed(message).named("turn.host_alive"))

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
            self.model.forget()
            self.store.clear()
            self.earlier_sessions += len(self.sessions)
            self.sessions.clear()

    def _blamed(self, result: Result) -> Result:
        return (
            result.blaming("host") if result.verdict == "fail" and result.blame == "unknown" and self.bare else result
        )
