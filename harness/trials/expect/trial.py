"""The config's expectations that call something. An author wrote them, so their host is not guarded."""

from collections.abc import AsyncIterator

from harness.run.plan import RunSoFar, Stage
from harness.run.trial import Subject, Trial
from harness.steps.context import Context
from harness.trials.expect.keys import Expectations


class ExpectTrial(Trial):
    name = "expect"
    host = "unguarded"
    cost = 2

    def __init__(self, expectations: Expectations) -> None:
        self._stages = list(expectations.calling_stages())

    def why_idle(self, subject: Subject) -> str:
        return "" if self._stages else "the config expects no call, route, file or page"

    async def stages(self, subject: Subject, run: RunSoFar) -> AsyncIterator[Stage]:
        for stage in self._stages:
            yield stage

    def summary(self, context: Context) -> str:
        count = sum(stage.title.startswith(("expect", "use")) for stage in self._stages)
        return f"{count} of the config's expectations"
