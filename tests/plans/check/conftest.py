import contextlib
from dataclasses import replace

import pytest

from harness import Profile
from harness.drivers.packages.profile import copy_in
from harness.plans.check.opening import Opening
from harness.plans.config.settings import Settings
from harness.run.case import Case
from harness.run.control import Control
from harness.run.hosts import Hosts
from harness.run.plan import Plan
from harness.system.paths import PLUGINS
from harness.trials.life.trial import LifeTrial

TITLES = {
    "compose": "find its rows",
    "patch": "see that its whole patch",
    "boot": "start the host",
    "turns": "run turns",
    "presets": "start every preset",
    "old session": "resume a session from before",
    "page": "load the page",
    "export": "export the sessions",
    "restart": "restart the host",
    "resume": "resume the session",
    "remove": "remove the plugin",
    "reopen": "restart and open the history without",
    "isolation": "look for files",
}


def fixture_folder(name):
    return str(next(PLUGINS.glob(f"[sf][oa]u*/{name}")))


class Driver:
    """Takes single stages of `check` on a host that has many fixtures at once, which spares the boots of whole runs."""

    def __init__(self, play, control, stages):
        self.play = play
        self.rig = play.context.rig
        self._control = control
        self._stages = stages

    async def run(self, *names, blame=False):
        """The results by check id. Where an id comes twice, a problem wins."""
        results = {}
        for name in names:
            stage = replace(next(each for each in self._stages if each.title.startswith(TITLES[name])), needs=())
            earlier, before = list(self.play.taken), len(self.play.findings)
            await self.play.take(stage)
            for finding in self.play.findings[before:]:
                if results.get(finding.result.id, True):
                    results[finding.result.id] = (
                        await self._control.blamed(finding, earlier) if blame else finding.result
                    )
        return results

    def consider(self, name):
        """Make this fixture the plugin under test."""
        self.play.context.plugin = fixture_folder(name)


@pytest.fixture
async def drive(dsh_start):
    async def start(*names):
        first, *others = map(fixture_folder, names)
        hosts = Hosts(
            Plan(profile=Profile(plugins=[first]), plugin=first, stages=[], boots=False, improvises=True),
            dsh_start,
            Case(""),
        )
        play = await cleanup.enter_async_context(hosts.subject())
        for folder in others:
            play.context.rig.installed[folder] = copy_in(play.context.rig.home, PLUGINS / folder)
        opening = Opening(Settings(plugin=first))
        stages = [
            opening.compose,
            opening.patched,
            opening.boot,
            *LifeTrial().chosen_stages(page=True, many_sessions=False),
        ]
        return Driver(play, Control(hosts, play.context, cleanup), stages)

    async with contextlib.AsyncExitStack() as cleanup:
        yield start
