"""Get the hosts that one plan is played on."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from dataclasses import replace

from harness.drivers import coverage
from harness.drivers.host.profile import Profile
from harness.drivers.packages.profile import switch_off
from harness.drivers.rig import InstalledProfile
from harness.evidence.plugin_host import Baseline
from harness.report.model import Report
from harness.run import sharing
from harness.run.baseline import Baselines
from harness.run.case import Case
from harness.run.dsh import Dsh
from harness.run.plan import Plan
from harness.run.plan_run import PlanRun
from harness.run.pool import IDLE_PLUGIN, Starter
from harness.steps.context import Context


class Hosts:
    """With a `baseline`, they are compared with that, and not with the same host without the plugin."""

    def __init__(
        self, plan: Plan, start: Starter, case: Case, baseline: Callable[[], Awaitable[Baseline]] | None = None
    ) -> None:
        self.plan = plan
        self.without = plan.profile.without(plan.plugin)
        self._start = start
        self._case = case
        self._baseline = baseline or (
            plan.known_from.baseline if plan.known_from else Baselines(start, case, self.without)
        )

    def subject(self, rig: Dsh | None = None) -> contextlib.AbstractAsyncContextManager[PlanRun]:
        """The host with the plugin under test: this one, or a new one."""
        return self._running(self.plan, self._start, self._case.report, rig)

    @contextlib.asynccontextmanager
    async def apart(self) -> AsyncIterator[PlanRun]:
        """Another such host, which is new, ends at once and leaves no evidence."""
        start = self._start.apart(case := Case(""))
        try:
            async with self._running(replace(self.plan, shared=False, counts_code=False), start, case.report) as run:
                yield run
        finally:
            await start.close()
            for rig in case.rigs:
                rig.discard()

    @contextlib.asynccontextmanager
    async def with_only(
        self, plugins: Collection[str], installed: InstalledProfile, *, against_bare: bool
    ) -> AsyncIterator[PlanRun]:
        """Like `apart`, with the other plugins of that profile switched off, and before its first start."""
        baseline = Baselines(self._start, self._case, Profile()) if against_bare else self._baseline
        plan = replace(self.plan, installed=installed, boots=False, known_from=None)
        async with Hosts(plan, self._start, self._case, baseline).apart() as run:
            switch_off(run.context.rig.home, set(installed.names.values()).difference(plugins))
            run.context.vetted, run.context.is_switched_off = True, run.context.plugin_name not in plugins
            yield run

    def control(self) -> contextlib.AbstractAsyncContextManager[PlanRun]:
        """A host on which a plugin that does nothing takes the place of the one under test, in every step."""
        profile = self.plan.profile.replacing(self.plan.plugin, IDLE_PLUGIN).as_control()
        plan = replace(
            self.plan,
            profile=profile,
            plugin=str(IDLE_PLUGIN),
            explain=None,
            installed=None,
            known_from=None,
            counts_code=False,
        )
        return self._running(plan, self._start, Report(), is_control=True)

    @contextlib.asynccontextmanager
    async def _running(
        self, plan: Plan, start: Starter, report: Report, rig: Dsh | None = None, *, is_control: bool = False
    ) -> AsyncIterator[PlanRun]:
        rig = rig or await start(plan.profile, shared=plan.shared, boot=False, like=plan.installed)
        if plan.counts_code:
            coverage.switch_on(rig)
        rig.model.lenient = plan.improvises
        rig.observed |= bool(plan.plugin) and not rig.started
        rig.planned, rig.traces_pages = True, not plan.trial
        context = Context(rig, self._baseline, plan.plugin, report, is_control)
        context.run_trial = plan.run_trial
        if plan.known_from:
            context.compositions, context.vetted = plan.known_from.compositions, True
            context.unwatched_rows |= plan.known_from.unwatched_rows
        with contextlib.ExitStack() as stack:
            stack.enter_context(sharing.deadlines(rig, plan.timeouts))
            if plan.shared:
                stack.enter_context(sharing.own_workspace(rig))
            try:
                yield PlanRun(plan, context)
                await context.close()
            finally:
                rig.model.take_problems()
                rig.model.lenient = False
