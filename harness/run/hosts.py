"""Get the hosts that one plan is played on."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import replace

from harness.report.model import Report
from harness.run import sharing
from harness.run.baseline import Baselines
from harness.run.case import Case
from harness.run.plan import Plan
from harness.run.play import Play
from harness.run.pool import IDLE_PLUGIN, Starter
from harness.steps.context import Context


class Hosts:
    def __init__(self, plan: Plan, start: Starter, case: Case) -> None:
        self.plan = plan
        self.without = plan.profile.without(plan.plugin)
        self._start = start
        self._baseline = Baselines(start, case, self.without)

    def subject(self, report: Report | None = None) -> contextlib.AbstractAsyncContextManager[Play]:
        """A host with the plugin under test. Without a `report` to fill, it is one that has served nothing else."""
        plan = self.plan if report else replace(self.plan, shared=False)
        return self._play(plan, report or Report(), is_control=False)

    def control(self) -> contextlib.AbstractAsyncContextManager[Play]:
        """A host on which a plugin that does nothing takes the place of the one under test, in every step."""
        profile = self.plan.profile.replacing(self.plan.plugin, IDLE_PLUGIN)
        plan = replace(self.plan, profile=profile, plugin=str(IDLE_PLUGIN), explain=None)
        return self._play(plan, Report(), is_control=True)

    @contextlib.asynccontextmanager
    async def _play(self, plan: Plan, report: Report, *, is_control: bool) -> AsyncIterator[Play]:
        rig = await self._start(plan.profile, shared=plan.shared, boot=False)
        rig.observed |= bool(plan.plugin) and not rig.started
        rig.planned = True
        context = Context(rig, self._baseline, plan.plugin, report, is_control)
        with contextlib.ExitStack() as stack:
            stack.enter_context(sharing.deadlines(rig, plan.timeouts))
            if plan.shared:
                stack.enter_context(sharing.own_workspace(rig))
            try:
                yield Play(plan, context)
                await context.close()
            finally:
                rig.model.take_problems()
                rig.model.lenient = False
