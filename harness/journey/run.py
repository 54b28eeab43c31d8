"""Take one plugin through all the stages, and record one finding for each cause."""

from dataclasses import replace
from typing import TYPE_CHECKING

import msgspec

from harness.checks import install
from harness.checks.result import Link, Result
from harness.drivers.host.profile import Profile
from harness.drivers.packages import contents
from harness.drivers.packages.pack import examine, pack
from harness.evidence.plugin_host import Baseline
from harness.journey import baseline
from harness.journey.control import Control, host_or_environment
from harness.journey.stages import STAGES, Stage, run_steps
from harness.journey.trip import Trip
from harness.run.case import Case, result_of
from harness.system import progress
from harness.system.errors import Halt

if TYPE_CHECKING:
    from harness.expectations.keys import Expectations
    from harness.run.dsh import Dsh
    from harness.run.pool import Starter


class Journey:
    """The last plugin of `profile` is the one under test. The others are its companions."""

    def __init__(self, start: "Starter", case: Case, profile: Profile, expectations: "Expectations | None" = None):
        *companions, self._source = profile.plugins
        self._start = start
        self._case = case
        self._without = replace(profile, plugins=companions)
        self._expectations = expectations if expectations and expectations.model_fields_set else None
        self._stages = [stage for stage in STAGES if self._expectations or stage.name != "expectations"]
        self._results: list[Result] = []
        # Each stage that failed or was not reached -> the index of the finding that is the cause.
        self._causes: dict[str, int] = {}
        self._count = 0

    async def run(self) -> None:
        for source in (self._source, *self._without.plugins):
            examine(source)
        try:
            try:
                trip = await self._set_out()
            except Halt as halt:
                self._results.append(result_of(halt))
                trip = None
            if trip:
                await self._travel(trip)
            else:
                for stage in self._stages:
                    self._not_reached(stage, len(self._results) - 1)
        finally:
            for result in self._results:
                self._case.record(result)
            for rig in self._case.rigs:
                rig.model.take_problems()

    async def _set_out(self) -> Trip | None:
        self._show(f"pack {self._source}")
        package = await pack(self._source)
        self._case.ran(package.name, package.version)
        sources = contents.read_sources(package)
        self._results.append(install.files_packed(package, contents.references(package, sources)))
        if not self._results[-1]:
            return None
        self._show("see what the host does without it")
        # The first rig's evidence lies at the top of the report's folder.
        rig = await self._prepare(self._without)
        before = await self._baseline(rig)
        return Trip(rig, before, package, sources, self._case.note, self._case.cell, expectations=self._expectations)

    async def _baseline(self, rig: "Dsh") -> Baseline:
        bare = self._without.bare
        if bare and (known := baseline.recall(rig.build)):
            return known
        try:
            measured = await baseline.measure(await self._prepare(self._without))
        except Halt as halt:
            raise await self._blamed_without_plugin(halt) from None
        if bare:
            await baseline.remember(rig.build, measured)
        if troubled := [row for row in measured.dead_rows if row not in rig.build.dead_rows]:
            self._case.note(f"these rows do not start without the plugin either: {', '.join(troubled)}")
        return measured

    async def _blamed_without_plugin(self, halt: Halt) -> Halt:
        if not self._without.bare:
            try:
                await baseline.measure(await self._prepare(Profile()))
            except Halt as bare_halt:
                halt = bare_halt
            else:
                cause, blame = (
                    ("a companion or the config", "plugin") if self._without.plugins else ("the config", "environment")
                )
                account = f"Control: the bare host passes, so the cause is {cause}."
                return Halt(halt.check, f"before the plugin was installed, {halt}\n{account}", blame=blame)
        halt.args, halt.blame = (f"on the bare host, {halt}",), host_or_environment(result_of(halt))
        return halt

    async def _travel(self, trip: Trip) -> None:
        control = Control(self._prepare, self._without, trip)
        crash: int | None = None
        for stage in self._stages:
            if (cause := self._causes.get(stage.needs, crash)) is not None:
                self._not_reached(stage, cause)
                continue
            self._show(stage.title)
            first = len(self._results)
            self._results += await run_steps(stage.steps, trip)
            crashed = trip.crashed
            for at in range(first, len(self._results)):
                self._results[at] = result = await control.blame(stage, self._results[at])
                # Without Node or a registry nothing is installed, though nothing has failed either.
                if result.verdict == "fail" or (not result.ok and stage.control):
                    self._causes.setdefault(stage.name, at)
            crash = len(self._results) - 1 if crashed else None

    def _not_reached(self, stage: Stage, cause: int) -> None:
        self._causes[stage.name] = cause
        self._count += 1
        finding = self._results[cause]
        self._results[cause] = msgspec.structs.replace(
            finding, links=(*finding.links, Link(stage.title, "not reached"))
        )

    def _show(self, title: str) -> None:
        self._count += 1
        progress.show(f"[{self._count:2}/{len(self._stages) + 2}] {title}")

    async def _prepare(self, profile: Profile) -> "Dsh":
        dsh = await self._start(profile, boot=False)
        dsh.observed = True
        return dsh
