"""Name the smallest set of plugins that shows a failure of `check`, where the plugin has companions."""

import contextlib
from collections.abc import Sequence

import msgspec

from harness.checks.result import Result
from harness.drivers.rig import InstalledProfile
from harness.run.hosts import Hosts
from harness.run.plan import Stage
from harness.run.plan_run import Finding, PlanRun, steps_up_to
from harness.run.repeat import ONE_TURN, Shortened
from harness.run.sameness import clashes_in, marks_of
from harness.run.search import Outcome, Search
from harness.run.trial import Action
from harness.steps.install import Compose, Imports, Pack, Patched
from harness.steps.life_cycle import Start
from harness.steps.plugin import Add
from harness.steps.step import Step
from harness.steps.vocabulary import parse
from harness.system import progress
from harness.system.errors import Halt

OF_THE_INSTALL = Pack | Add | Imports | Patched


async def with_culprits(blamed: Result, finding: Finding, shortened: Shortened, hosts: Hosts, run: PlanRun) -> Result:
    """`blamed` is the finding's result once it has its blame. A set without the plugin clears the plugin."""
    plugin, names = run.context.plugin_name, list(run.context.rig.installed.values())
    if not plugin or len(names) < 2 or blamed.blame in (None, "host", "environment"):
        return blamed
    # Then the host without the plugin has failed, before the plugin's own could start.
    is_before_start = blamed.blame == "companion" and not run.context.rig.started
    steps = [Start(), *map(parse, ONE_TURN)] if is_before_start else _steps(finding, shortened, hosts)
    if not steps:
        return msgspec.structs.replace(blamed, culprits=(plugin,) * (blamed.blame == "plugin"))
    installed = hosts.plan.installed or await InstalledProfile.of(run.context.rig)
    # The loser of a name may change from one start to the next, so the companions' own dead rows excuse nothing.
    is_against_bare = is_before_start or bool(clashes_in(finding.result))
    marks = marks_of(finding.result)[:1] * (not is_before_start)

    async def attempt(on: Sequence[str]) -> Outcome:
        progress.detail(f"{blamed.id} failed; trying the same with only {', '.join(on) or 'the host'}")
        with contextlib.suppress(Halt):
            async with hosts.with_only(on, installed, against_bare=is_against_bare) as again:
                await again.take(stage := Stage(finding.stage.title, steps))
            seen = [mark for each in again.findings for mark in marks_of(each.result)]
            marks.extend(seen[:1] * (not marks))
            return "shown" if marks and marks[0] in seen else "free" if again.got_through(stage) else "unknown"
        return "unknown"

    try:
        search = Search([name for name in names if name != plugin or not is_before_start], attempt)
        named = [name for name in names if name == plugin or name in blamed.message]
        if blamed.blame == "plugin" and not is_against_bare and await search.shows([plugin]):
            return _naming(blamed, (plugin,), plugin)
        if not await search.shows(names) or not (found := await search.smallest(named)) or not found.parts:
            return blamed
        last = (found.decisive or found.parts)[-1]
        is_gone = await search.outcome(name for name in names if name != last) == "free"
        return _naming(blamed, found.parts, plugin).saying(f"It is gone without {last}." * is_gone)
    finally:
        if installed is not hosts.plan.installed:
            installed.discard()


def _naming(result: Result, culprits: tuple[str, ...], plugin: str) -> Result:
    result = msgspec.structs.replace(result, culprits=culprits)
    if plugin not in culprits:
        return result.saying(f"It shows with only {' and '.join(culprits)}, without the plugin.").blaming("companion")
    return result.saying(f"It shows with only {' and '.join(culprits)}.")


def _steps(finding: Finding, shortened: Shortened, hosts: Hosts) -> list[Step]:
    """Those for a home that is installed and has not started. There are none for what only one host can take."""
    taken = steps_up_to(finding, shortened.earlier)
    if hosts.plan.boots and shortened.steps:
        return [Start(), *map(parse, shortened.steps)]
    if isinstance(taken[-1], OF_THE_INSTALL) or any(isinstance(step, Action) for step in taken):
        return []
    earlier = [step for step in taken[:-1] if not isinstance(step, OF_THE_INSTALL | Compose)]
    return [*[Start()] * hosts.plan.boots, *earlier, taken[-1]]
