"""Run one of the trials of `check` from a scenario."""

from typing import Annotated

from harness.evidence.trials import TRIALS, TrialName
from harness.steps.context import Context, missing
from harness.steps.keys import Source, one_of
from harness.steps.step import Step


class RunTrial(Step):
    """Run a trial of `dsh-e2e check` on the plugin under test. It has a host of its own, under the guard."""

    verb = "trial"
    needs = "nothing"
    only_looks = True

    trial: Annotated[TrialName, one_of(*TRIALS)]
    """The trial's name."""
    upgrade_from: Source | None = None
    """The older version, for the trial `upgrade`. Give a folder or tarball relative to this file, or an npm package."""

    async def take(self, context: Context) -> None:
        if context.is_control:
            return
        for result in await (context.run_trial or missing("a plugin under test"))(self):
            context.record(result)
