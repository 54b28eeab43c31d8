"""Gather the facts that blame needs, by taking the same steps on a host without the plugin if nothing else tells."""

import contextlib
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from harness.checks.result import Result, result_of
from harness.drivers.rig import Rig
from harness.report.terminal import first_line
from harness.run import watch
from harness.run.blame import Facts, blame, is_open
from harness.run.hosts import Hosts
from harness.run.plan import Stage
from harness.run.plan_run import Finding, PlanRun
from harness.steps.context import Context
from harness.system import progress
from harness.system.errors import Halt


def has_frame_of(plugin: str, result: Result) -> bool:
    """Only in the host: the page loads its bundles under one address, which names many packages."""
    frame = rf"^\s+at .*node_modules/{re.escape(plugin)}/"
    return bool(re.search(frame, result.message.replace("\\", "/"), re.MULTILINE))


def has_other_engine(rig: Rig) -> bool:
    is_other = hasattr(rig, "engine") and (rig.engine.name != "scripted" or bool(rig.engine.choice.faults))
    return is_other or rig.profile.names_real_model


class Control:
    """Its host starts only if a failure needs it, and then serves every later one."""

    def __init__(self, hosts: Hosts, subject: Context, cleanup: contextlib.AsyncExitStack) -> None:
        self._hosts = hosts
        self._subject = subject
        self._cleanup = cleanup
        self._run: PlanRun | None = None

    async def blamed(self, finding: Finding, earlier: Sequence[Stage]) -> Result:
        result, subject = finding.result, self._subject
        if not is_open(result):
            return result
        if not subject.plugin:
            return blame(result, Facts(bare=subject.rig.bare))
        sought = [*result.missing, *finding.stage.steps[finding.index].sought] if result.symptom == "lacking" else []
        if await self._names_plugin(result, sought):
            return blame(result, Facts(names_plugin=True))
        if finding.place:
            progress.show(f"  {finding.place}: {first_line(result)[:200]}\n  Trying the same without the plugin.")
        elif not self._hosts.plan.trial:
            progress.detail(f"{result.id} failed; trying the same without the plugin")
        control = await self._take(finding, earlier)
        return blame(result, Facts(await self._is_bare(), control=control, other_engine=has_other_engine(subject.rig)))

    async def _names_plugin(self, result: Result, sought: Collection[str]) -> bool:
        subject = self._subject
        try:
            if has_frame_of(subject.plugin_name or (await subject.package()).name, result):
                return True
            return bool(sought) and any(name in text for text in (await subject.sources()).values() for name in sought)
        except Halt:
            return False

    async def _is_bare(self) -> bool:
        """Settings for the plugin's own rows reach nothing once it is gone."""
        without = self._hosts.without
        if not (without.rows and self._run and self._run.context.rig.running):
            return without.bare
        ids = {row.id for row in await self._run.context.rig.rows()}
        return replace(without, rows={row: value for row, value in without.rows.items() if row in ids}).bare

    async def _take(self, finding: Finding, earlier: Sequence[Stage]) -> list[Result]:
        """Give the results of the finding's step, or those of the step that kept the control from reaching it."""
        try:
            self._run = run = self._run or await self._cleanup.enter_async_context(self._hosts.control())
        except Halt as halt:
            return [result_of(halt)]
        for stage in (*earlier, finding.stage):
            await run.take(stage, up_to=finding.index if stage is finding.stage else None)
        # An earlier failure may have taken the control past this step without looking.
        if (
            finding.index < len(run.taken.get(finding.stage, []))
            and not run.taken[finding.stage][finding.index].results
        ):
            return (
                (await watch.take(step, run.context)).results
                if (step := finding.stage.steps[finding.index]).only_looks
                else []
            )
        taken = run.taken.get(finding.stage, [])
        return taken[finding.index].results if finding.index < len(taken) else [run.cause_of(finding.stage).result]
