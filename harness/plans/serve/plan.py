"""Install and start the plugin as any plan does, and then serve its host."""

from dataclasses import replace

from harness.checks.result import passed, result_of
from harness.plans.config.settings import Settings
from harness.plans.serve.step import Guest, Serve
from harness.run.case import OWN, Case
from harness.run.dsh import hosts_of
from harness.run.hosts import Hosts
from harness.run.plan import Plan, Stage
from harness.run.plan_run import PlanRun
from harness.run.pool import Pool, Starter, Workbench
from harness.run.runner import run
from harness.steps.context import Context
from harness.steps.step import TrialStep
from harness.system import progress
from harness.system.errors import Halt


class Arrive(TrialStep):
    """It does nothing itself. The runner starts the host before it, and sees that the plugin runs."""

    verb = "arrive"

    async def take(self, context: Context) -> None:
        context.record(passed("the host runs").named("boot.ready"))


async def serve(settings: Settings, guest: Guest, case: Case) -> None:
    """Gives `case` the results. Every process has ended by the time that it returns."""
    pool = Pool(settings.hosts, settings.timeouts, repairs=settings.repairs, workbench=Workbench())
    start = None
    try:
        build = await pool.build(next(iter(settings.hosts), None))
        start = Starter(pool, build, case, settings.subject, settings.under_test)
        stages = [Stage("start the host", [Arrive()])]
        plan = Plan(profile=settings.subject, plugin=settings.under_test, stages=stages, improvises=True)
        with progress.reminding("  install the plugin and start the host"):
            opened = await run(plan, start, case)
        # An error that was only logged leaves a host that is worth a look.
        if opened.context.rig.running and all(entry.symptom == "noise" for entry in case.problems):
            await _hold_open(replace(plan, boots=False), opened, start, guest, case)
    except Halt as halt:
        case.record(result_of(halt))
    finally:
        if start:
            await start.close()
        await pool.close()


async def _hold_open(plan: Plan, opened: PlanRun, start: Starter, guest: Guest, case: Case) -> None:
    """No control is tried after a failure, since we cannot repeat what the guest did."""
    rig = hosts_of(case)[0]
    async with Hosts(plan, start, case).subject(rig) as serving:
        serving.context.judged_errors, serving.context.reported = opened.context.judged_errors, opened.context.reported
        await serving.take(Stage("serve", [Serve(guest=guest)]))
    for finding in serving.findings:
        case.record(finding.result)
    if not serving.findings:
        case.record(passed("the plugin threw nothing while it was served").named(OWN))
    # Their logs are evidence.
    for session in rig.home.stored_sessions():
        rig.adopt(session)
