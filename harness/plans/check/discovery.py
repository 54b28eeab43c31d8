"""Find out on the real host what a plugin contributes, for `dsh-e2e init`. Nothing of it is called."""

from dataclasses import dataclass, field

from harness.checks.result import Result, result_of
from harness.drivers.host.presets import run_presets
from harness.evidence.plugin_host import ComposedRow
from harness.plans.check.opening import Opening
from harness.plans.check.plan import opening_plan
from harness.plans.config.settings import Settings
from harness.run.case import Case
from harness.run.hosts import Hosts
from harness.run.plan import Stage
from harness.run.plan_run import PlanRun
from harness.run.pool import Pool, Starter, Workbench
from harness.steps.calls.kinds import PINNED
from harness.steps.calls.kinds.tool import CODE_PRESET
from harness.steps.context import Context
from harness.steps.contributes import names_of
from harness.steps.page import Page
from harness.system import progress
from harness.system.errors import Halt
from harness.trials.bridge.trial import looks_like_a_bridge


@dataclass
class Discovery:
    """`tools` are by preset. `problem` is what ended it early, if anything did."""

    tools: dict[str, list[str]] = field(default_factory=dict)
    contributes: dict[str, list[str]] = field(default_factory=dict)
    rows: list[ComposedRow] = field(default_factory=list)
    is_bridge: bool = False
    problem: Result | None = None


async def discover(plugin: str) -> Discovery:
    settings, found = Settings(plugin=plugin), Discovery()
    opening = Opening(settings)
    pool = Pool((), settings.timeouts, repairs=True, workbench=Workbench())
    try:
        start = Starter(pool, await pool.build(None), case := Case(""), settings.subject, plugin)
        async with Hosts(opening_plan(settings, settings.subject.guarded(), opening), start, case).apart() as run:
            await _look(run, opening, found)
    except Halt as halt:
        found.problem = result_of(halt)
    finally:
        await pool.close()
    return found


async def _look(run: PlanRun, opening: Opening, found: Discovery) -> None:
    context = run.context

    async def gets_through(*stages: Stage) -> bool:
        for stage in stages:
            progress.show(stage.title)
            await run.take(stage)
            if not run.got_through(stage):
                found.problem = run.cause_of(stage).result
                return False
        return True

    if not await gets_through(opening.pack, opening.install, opening.compose, opening.imports):
        return
    found.is_bridge = await looks_like_a_bridge(context)
    found.rows = [row for row in (await context.composition()).rows if row.owner == context.plugin_name]
    if not await gets_through(opening.boot):
        return
    # A bridge's preset would start the user's real engine.
    found.tools = {} if found.is_bridge else await _tools_by_preset(context)
    has_page = (await context.package()).client and await gets_through(Stage("load the page", [Page()]))
    for kind in PINNED:
        if (kind != "slot" or has_page) and (names := await names_of(context, kind)):
            found.contributes[kind] = sorted(names)


async def _tools_by_preset(context: Context) -> dict[str, list[str]]:
    """Only the plugin's own, as the host's differ from system to system."""
    hosts = {tool for run in (await context.baseline()).presets.values() for tool in run.tools or ()}
    runs = (run for run in await run_presets(context.rig) if run.preset != CODE_PRESET)
    return {run.preset: own for run in runs if (own := sorted(set(run.offered or ()) - hosts))}
