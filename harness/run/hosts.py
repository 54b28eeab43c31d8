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
        self._case = case
        self._baseline = Baselines(start, case, self.without)

    def subject(self) -> contextlib.AbstractAsyncContextManager[Play]:
        """The host with the plugin under test."""
        return self._play(self.plan, self._start, self._case.report)

    @contextlib.asynccontextmanager
    async def apart(self) -> AsyncIterator[Play]:
        """Another such host, which is new, ends at once and leaves no evidence."""
        start = self._start.apart(case := Case(""))
        try:
            async with self._play(replace(self.plan, shared=False), start, case.report) as play:
                yield play
        finally:
            await start.close()
            for rig in case.rigs:
                rig.discard()

    def control(self) -> contextlib.AbstractAsyncContextManager[Play]:
        """A host on which a plugin that does nothing takes the place of the one under test, in every step."""
        profile = self.plan.profile.replacing(self.plan.plugin, IDLE_PLUGIN).as_control()
        plan = replace(self.plan, profile=profile, plugin=str(IDLE_PLUGIN), explain=None)
        return self._play(plan, self._start, Report(), is_control=True)

    @contextlib.asynccontextmanager
    async def _play(
        self, plan: Plan, start: Starter, report: Report, *, is_control: bool = False
    ) -> AsyncIterator[Play]:
        rig = await start(plan.profile, shared=plan.shared, boot=False)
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
