"""Hosts and the browser, shared between tests: a boot costs as much as twenty-five sessions."""

import asyncio
import contextlib
import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.checks.result import Result, result_of
from harness.drivers.canary import sight
from harness.drivers.host.builds import Build, find_build
from harness.drivers.host.composition import dump_config
from harness.drivers.host.diagnosis import repaired
from harness.drivers.host.profile import Profile
from harness.drivers.rig import InstalledProfile, Rig
from harness.drivers.ui.chromium import Browser
from harness.report.tables import oldest_first
from harness.run import loaded
from harness.run.case import Case
from harness.run.dsh import Dsh
from harness.run.pause import pause
from harness.run.round import Round
from harness.system.errors import Halt
from harness.system.paths import PLUGINS
from harness.system.waiting import Timeouts

# An idle host holds about 450 MB.
MOST_IDLE = 3
# Each session makes a host slower. After about this many, a new boot costs less than going on.
MOST_SESSIONS = 100
# Takes the place of the plugin under test on a control.
IDLE_PLUGIN = PLUGINS / "idle"


@dataclass(frozen=True)
class Workbench:
    """How the author takes part in the run."""

    headed: bool = False
    pause: bool = False
    round: Round | None = None


class Pool:
    def __init__(self, hosts: Sequence[str], timeouts: Timeouts, *, repairs: bool, workbench: Workbench) -> None:
        self.hosts = hosts
        self.timeouts = timeouts
        self._repairs = repairs
        self.workbench = workbench
        self.browser = Browser(headed=workbench.headed, endpoint=workbench.round.browser if workbench.round else "")
        self.will_pause = workbench.pause
        self._builds: dict[str | None, Build | Halt] = {}
        self._idle: dict[str, Dsh] = {}
        self._has_made_one = False

    async def build(self, spec: str | None) -> Build:
        # All at once, so that a misspelt last host stops the run before the first has had its turn.
        for each in (spec, *self.hosts):
            if each not in self._builds:
                try:
                    found = await find_build(each, repairs=self._repairs)
                    self._builds[each] = await repaired(found, self.timeouts) if self._repairs else found
                except Halt as error:
                    self._builds[each] = error
        if isinstance(build := self._builds[spec], Halt):
            raise build
        return build

    def new(self, build: Build, profile: Profile) -> Dsh:
        is_first, self._has_made_one = not self._has_made_one, True
        if is_first and (watched := self.workbench.round):
            from harness.run.warm import WarmDsh

            return WarmDsh.take(Path(watched.folder), build, profile, self.timeouts, self.browser)
        return Dsh(build, profile, timeouts=self.timeouts, browser=self.browser)

    def take(self, key: str) -> Dsh | None:
        return self._idle.pop(key, None)

    async def give_back(self, key: str, dsh: Dsh) -> None:
        for surplus in (self.take(key), self.take(next(iter(self._idle))) if len(self._idle) >= MOST_IDLE else None):
            if surplus:
                await surplus.close()
                if surplus.case is not dsh.case:
                    surplus.discard()
        self._idle[key] = dsh

    async def close(self) -> None:
        async with contextlib.AsyncExitStack() as stack:
            stack.push_async_callback(self.browser.close)
            for dsh in self._idle.values():
                stack.push_async_callback(dsh.close)


class Starter:
    """What `dsh_start` gives: it starts hosts for one test, and ends them or hands them on after it.

    `subject` is the host as the user configured it, and `plugin` the source of the plugin under test.
    """

    def __init__(self, pool: Pool, build: Build, case: Case, subject: Profile, plugin: str | None) -> None:
        self.build = build
        self.subject = subject
        self.plugin = plugin
        self.loop = asyncio.get_running_loop()
        self.round = pool.workbench.round
        self.pauses = pool.workbench.pause
        self._pool = pool
        self._is_control = False
        self._case = case
        self._cleanup = contextlib.AsyncExitStack()

    async def __call__(
        self,
        profile: Profile | None = None,
        *,
        shared: bool = False,
        boot: bool = True,
        build: Build | None = None,
        like: InstalledProfile | None = None,
    ) -> Dsh:
        """A `shared` host may have served other tests. Without `boot`, the home is ready and the host not started."""
        profile, build = profile or Profile(), build or self.build
        profile = profile.replacing(self.plugin, IDLE_PLUGIN).as_control() if self._is_control else profile
        key = repr((build, profile.key())) if shared else None
        used = self._pool.take(key) if key else None
        if used and not used.running:
            await used.close()
            used.discard()
            used = None
        dsh = used or self._pool.new(build, profile)
        dsh.case = self._case
        dsh.guard.require_proof = functools.partial(sight.require, dsh, "guard")
        self._case.uses(build)
        self._case.rigs.append(dsh)
        self._cleanup.push_async_callback(self._release, dsh, key)
        if not used:
            dsh.observed = bool(profile.plugins)
            dsh.debugged = self._pool.will_pause
            dsh.kept_installs = Path(self.round.folder) if self.round else None
            dsh.reuses_installs = bool(self.round and not self.round.whole)
            await dsh.prepare(like)
            if boot:
                await self._boot(dsh)
        if profile.plugins and not self._is_control:
            if boot:
                await self._vet(dsh)
            elif not used:
                dsh.vet = functools.partial(self._vet, dsh)
        return dsh

    async def pause_at(self, failure: Result, dsh: Rig) -> None:
        """With --pause, and only at the run's first failure."""
        if self._pool.will_pause and failure.verdict == "fail":
            self._pool.will_pause = False
            await pause(dsh, failure)

    def apart(self, case: Case) -> "Starter":
        """A starter for another case, which its maker has to close."""
        return Starter(self._pool, self.build, case, self.subject, self.plugin)

    async def on_host_before(self) -> "Starter | None":
        """A starter for the newest of the run's hosts that is older than this one. It starts none itself."""
        older = []
        for spec in self._pool.hosts:
            # A host that cannot be had is the finding of its own tests.
            with contextlib.suppress(Halt):
                older.append(await self._pool.build(spec))
        names = oldest_first(each.name for each in (*older, self.build))
        before = names[: names.index(self.build.name)][-1:]
        build = next((each for each in older if each.name in before), None)
        return Starter(self._pool, build, self._case, self.subject, self.plugin) if build else None

    def control(self, case: Case, plugin: str) -> "Starter":
        """A starter whose hosts have a plugin that does nothing in the place of this one."""
        starter = self.apart(case)
        starter.plugin, starter._is_control = plugin, True
        return starter

    def under_test(self, profile: Profile) -> str | None:
        """The configured plugin if the profile has it, or else its last."""
        sources = [str(source) for source in profile.plugins]
        return self.plugin if self.plugin in sources else sources[-1] if sources else None

    async def _boot(self, dsh: Dsh) -> None:
        try:
            await dsh.start()
        except Halt as halt:
            if (excused := loaded.unless_held_back(dsh, failure := result_of(halt))) is not failure:
                self._case.expect(excused)
            raise

    async def _vet(self, dsh: Dsh) -> None:
        """No test means anything if the configured plugin does not run. One that sets rows may mean to break it."""
        source = self.under_test(dsh.profile)
        if not (name := dsh.installed.get(str(source))):
            return
        self._case.plugin = self._case.plugin or name
        problems = await loaded.not_loaded(dsh, name, functools.partial(dump_config, dsh))
        dsh.doubts = problems or await loaded.not_running(dsh, name)
        own_entries = [entry for entry in dsh.profile.patch_entries() if entry not in self.subject.patch_entries()]
        if dsh.doubts and source == self.plugin and not any("id" in entry for entry in own_entries):
            self._case.expect(loaded.unless_held_back(dsh, dsh.doubts[0]))

    async def close(self) -> None:
        await self._cleanup.aclose()
        if (browser := self._pool.browser).version:
            self._case.ran("chromium", browser.version)
            self._case.report.notes += browser.notes

    async def _release(self, dsh: Dsh, key: str | None) -> None:
        reusable = False
        try:
            await dsh.close_pages()
            if dsh.running and (self._case.problems or key):
                # A turn that is still running would reach the next test's model.
                reusable = await dsh.settle() and not dsh.altered and not self._case.problems
                reusable &= dsh.earlier_sessions + len(dsh.sessions) < MOST_SESSIONS
        finally:
            await (self._pool.give_back(key, dsh) if key and reusable else dsh.close())
