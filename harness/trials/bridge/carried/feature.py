"""How the trial of one feature ends: in a result or as absent, and as a row of the report's table either way."""

from collections.abc import AsyncIterator
from typing import ClassVar

from harness.checks.carried import Absent
from harness.checks.result import Result
from harness.steps.context import Context
from harness.steps.engine import failing_as
from harness.steps.step import TrialStep
from harness.system.errors import Halt, Unavailable

TABLE = "Through the bridge"
CELLS = {"pass": "yes", "fail": "FAIL", "inconclusive": "inconclusive"}


class FeatureStep(TrialStep):
    row: ClassVar[str]
    check: ClassVar[str]

    claimed: bool = False
    """With true, a bridge that lacks the feature fails. Otherwise it is reported as absent."""

    def trial(self, context: Context) -> AsyncIterator[Result]:
        raise NotImplementedError

    @property
    def names(self) -> tuple[str, str]:
        """The feature's row, and the check that fails if a turn hangs or the host crashes."""
        return self.row, self.check

    async def take(self, context: Context) -> None:
        (row, check), cell = self.names, "FAIL"
        try:
            with failing_as(context, check):
                cell = await self._judge(context, row)
        except Halt as halt:
            cell = CELLS["inconclusive" if isinstance(halt, Unavailable) else "fail"]
            raise
        finally:
            context.cell(TABLE, row, context.plugin_name or "the bridge", cell)

    async def _judge(self, context: Context, row: str) -> str:
        """The first problem ends the trial: the others would have the same cause."""
        has_part, absences = False, []
        async for result in self.trial(context):
            if isinstance(result, Absent) and not self.claimed:
                absences.append(result.message)
                continue
            claim = f"`bridge.has` lists {row}"
            if not context.record(result.as_failure(claim) if isinstance(result, Absent) else result):
                return "FAIL" if isinstance(result, Absent) else CELLS[result.verdict]
            has_part = True
        if absences:
            context.note(f"absent from the bridge, {row}: {absences[0]}")
        return "yes" if not absences else "partly" if has_part else "absent"
