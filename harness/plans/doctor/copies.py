"""Run a copy of the user's profile, or of a part of it."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Sequence
from typing import Any

from harness.drivers.canary import sight
from harness.drivers.homes.plugins import Plugin
from harness.drivers.homes.profile import BASE, WAIVERS, WEB, UserProfile
from harness.drivers.homes.settings import OLDER_SETTINGS, PATCH, SERVER_ROW, Setting, with_own_places
from harness.drivers.host.profile import Profile
from harness.drivers.host.real_models import CHOOSING_ROW
from harness.drivers.rig import InstalledProfile
from harness.evidence.plugin_host import Baseline
from harness.run.baseline import Baselines
from harness.run.case import Case
from harness.run.hosts import Hosts
from harness.run.plan import Plan
from harness.run.plan_run import PlanRun
from harness.run.pool import Starter
from harness.system import scratch

Part = Plugin | Setting
"""What can be left out of a profile."""

PROFILE = "profiles/web"


class Copies:
    """Each host gets its own copy of `installed`, which has the profile's packages and on which none ever runs.

    `world` is what a scenario adds to every host. `starts` counts the starts of a host.
    """

    def __init__(self, profile: UserProfile, installed: InstalledProfile, start: Starter, world: Profile) -> None:
        self.profile = profile
        self.start = start
        self.starts = 0
        self._installed = installed
        self.world = world
        self._bare = Case("the bare host")
        self._bare_start = start.apart(self._bare)
        self.baseline = Baselines(self._bare_start, self._bare, Profile())

    @contextlib.asynccontextmanager
    async def running(self, parts: Sequence[Part], case: Case) -> AsyncIterator[PlanRun]:
        """Its host has not started yet. Afterwards the case still has its evidence."""
        profile = self._host_profile(parts, await self.baseline())
        plan = Plan(profile=profile, stages=[], boots=False, improvises=True, installed=self._installed, trial="doctor")
        start = self.start.apart(case)
        try:
            async with Hosts(plan, start, case, self.baseline).subject() as run:
                # A control's guard is taken on trust, but these plugins have run on no other host of ours.
                await sight.require(run.context.rig, "guard")
                # The settings of a plugin that is left out reach no row, which is no mistake here.
                run.context.vetted = True
                yield run
        finally:
            await start.close()
            for rig in case.rigs:
                self.starts += rig.starts
                await asyncio.to_thread(scratch.remove, rig.home.profile / "node_modules")

    async def close(self) -> None:
        await self._bare_start.close()
        discard(self._bare)

    def _host_profile(self, parts: Sequence[Part], baseline: Baseline) -> Profile:
        plugins = [part for part in parts if isinstance(part, Plugin)]
        settings = [part for part in parts if isinstance(part, Setting)]
        entries = {
            layer: [each.entry for each in settings if each.layer == layer] for layer in ("profile", "home", "older")
        }
        manifest = {
            "name": "dsh-profile-web",
            "private": True,
            "dependencies": dict.fromkeys(self._installed.names, "*"),
            "dsh": {"profile": {"bundles": [BASE, WEB, *(each.name for each in plugins)]}},
        }
        files: dict[str, Any] = {path: text for each in settings for path, text in each.files.items()}
        files |= {f"{PROFILE}/package.json": manifest, f"{PROFILE}/{WAIVERS}": self.profile.waivers}
        files[PATCH] = [*entries["home"], *_overrides(plugins, entries["profile"] + entries["home"], baseline)]
        files |= {OLDER_SETTINGS: {each["id"]: each["config"] for each in entries["older"]}} if entries["older"] else {}
        own = Profile(patch=entries["profile"], files=files, env=self.profile.variables)
        # As on a control, nothing lifts the guard or reaches a real model.
        return (self.world | own).as_control()


def _overrides(plugins: Sequence[Plugin], users: Sequence[dict[str, Any]], baseline: Baseline) -> list[dict[str, Any]]:
    """A plugin too may choose another model, or a fixed port."""
    overrides: list[dict[str, Any]] = []
    for row in (CHOOSING_ROW, SERVER_ROW):
        chosen = [entry for plugin in plugins for entry in plugin.patch if entry.get("id") == row and "config" in entry]
        if chosen and not any(entry.get("id") == row and "config" in entry for entry in users):
            model = baseline.composition.row(row) if row == CHOOSING_ROW else None
            overrides.append({"id": row, "config": model.config} if model else with_own_places(chosen[-1]))
    return overrides


def discard(case: Case) -> None:
    for rig in case.rigs:
        rig.discard()
    case.rigs.clear()
