"""All that `doctor` does with one profile: examine it on one host or two, and gather what is found."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.checks import profile as checks
from harness.drivers.homes.copying import copy_packages
from harness.drivers.homes.profile import UserProfile
from harness.drivers.homes.settings import setting_of
from harness.drivers.host.builds import Build
from harness.drivers.host.profile import Profile
from harness.drivers.rig import InstalledProfile
from harness.plans.doctor.copies import Copies, discard
from harness.plans.doctor.day import opening, ordinary_day
from harness.plans.doctor.examination import Examination
from harness.plans.doctor.tables import cost_table, differences_between, outlook_table
from harness.plans.doctor.telling import Findings
from harness.plans.scenario.loading import ScenarioFile, load
from harness.report.advice import Advice
from harness.report.model import Cell
from harness.report.phrases import listed, say
from harness.report.tables import Table
from harness.run.case import Case
from harness.run.plan import Stage
from harness.run.pool import Pool, Starter
from harness.steps.install import Pack
from harness.steps.plugin import Add, Remove
from harness.steps.trial import RunTrial
from harness.system import progress, scratch
from harness.system.errors import UsageError

COMPARED_KINDS = {"tool", "screen", "preset", "setting"}


def load_scenario(path: Path) -> ScenarioFile:
    """Its steps are taken with the user's plugins, in the place of those that it names."""
    file = load(path)
    for step, line in zip(file.scenario.steps, file.lines, strict=True):
        if isinstance(step, Add | Remove | Pack | RunTrial):
            raise UsageError(f"{path}:{line}: doctor chooses the plugins itself, so it cannot take `{step.verb}`.")
    return file


@dataclass
class Doctor:
    """With a `scenario`, its steps take the place of the ordinary day. `starts` counts the starts of a host."""

    profile: UserProfile
    pool: Pool
    findings: Findings
    scenario: ScenarioFile | None = None
    tables: dict[str, Table] = field(default_factory=dict)
    starts: int = 0

    async def run(self, build: Build, upgrade: Build | None = None) -> None:
        self._tell_of_damage()
        self._take_settings_of_scenario()
        folder = scratch.new_folder("installed") / "profile"
        # The browser starts on another core meanwhile. If it cannot, the page's step tries again and says why.
        browser = [] if self.scenario else [asyncio.ensure_future(self.pool.browser.connect())]
        try:
            await asyncio.to_thread(copy_packages, self.profile, folder)
            # Our own tools read the manifest of each dependency.
            installed = InstalledProfile(
                folder, {each.name: each.name for each in self.profile.installed if each.manifest}, ()
            )
            now = await self._examine(build, installed, None)
            self._add_table(say("costs"), cost_table(now))
            if upgrade:
                progress.show(say("now on", version=upgrade.name))
                self._compare(now, await self._examine(upgrade, installed, now))
        finally:
            await asyncio.gather(*browser, return_exceptions=True)
            scratch.remove(folder.parent)

    def _tell_of_damage(self) -> None:
        for damage in self.profile.damage:
            result, file = checks.readable(damage), self.profile.place.home / damage.file
            self.findings.add(Advice(kind="damage", result=result, error=result.message, file=file), Case(damage.place))

    def _take_settings_of_scenario(self) -> None:
        """They can be left out as the user's own can, so that neither is mistaken for the host."""
        own = replace(self.scenario.profile, plugins=()).patch_entries() if self.scenario else []
        for entry in own:
            place = f"{self.scenario and self.scenario.path.absolute()}:1"
            self.profile.settings += filter(None, [setting_of("profile", place, dict(entry), self.profile.cleaner, {})])

    async def _examine(self, build: Build, installed: InstalledProfile, earlier: Examination | None) -> Examination:
        case = Case(f"doctor on dsh {build.name}")
        case.uses(build)
        world = replace(self.scenario.profile, plugins=(), rows={}, patch=()) if self.scenario else Profile()
        copies = Copies(self.profile, installed, Starter(self.pool, build, case, Profile(), None), world)
        examination = Examination(copies, self._stages(build), case)
        async with contextlib.AsyncExitStack() as cleanup:
            # An interrupted run keeps what it has found.
            cleanup.callback(discard, case)
            told = {each.mark for each in earlier.diagnoses} if earlier else set[str]()
            cleanup.callback(self.findings.add_all, examination, case, is_preview=bool(earlier), told=told)
            cleanup.push_async_callback(copies.close)
            try:
                await examination.run()
            finally:
                self.starts += copies.starts
        return examination

    def _stages(self, build: Build) -> Sequence[Stage]:
        if not (file := self.scenario):
            return ordinary_day(build)
        file.require_host(build.version)
        loaded, start = opening()
        return [loaded, start, Stage(file.title, file.scenario.steps, [start])]

    def _compare(self, now: Examination, then: Examination) -> None:
        report, build = self.findings.report, then.copies.start.build
        report.differences = found = differences_between(now, then)
        self._add_table(say("upgrade", version=build.name), outlook_table(now, then, found))
        for plugin in dict.fromkeys(each.plugin for each in found):
            (case := Case(f"{plugin} on dsh {build.name}")).uses(build)
            if not (result := checks.survives(plugin, build.name, [each for each in found if each.plugin == plugin])):
                self.findings.add(Advice(kind="loses", result=result, error=result.message, plugin=plugin), case)
        seen = now.surveys[-1].abilities.kinds & then.surveys[-1].abilities.kinds
        if unseen := sorted(COMPARED_KINDS - seen):
            progress.show(say("not compared", names=listed(unseen)))
            report.notes.append(f"not compared between the hosts, as one does not show them: {', '.join(unseen)}")

    def _add_table(self, title: str, rows: Table) -> None:
        if rows:
            self.tables[title] = rows
            cells = (
                (row[0], column, text) for row in rows[1:] for column, text in zip(rows[0][1:], row[1:], strict=True)
            )
            self.findings.report.cells += [Cell(title, *cell) for cell in cells]
