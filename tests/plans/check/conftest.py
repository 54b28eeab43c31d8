import pytest

from harness import Profile
from harness.drivers.packages import contents
from harness.drivers.packages.pack import pack
from harness.drivers.packages.profile import copy_in
from harness.journey import baseline
from harness.journey.control import Control
from harness.journey.stages import BY_NAME, run_steps
from harness.journey.trip import Trip
from harness.system.paths import PLUGINS


def fixture_folder(name):
    return next(PLUGINS.glob(f"[sf][oa]u*/{name}"))


class Driver:
    """Runs single stages on a host that has many fixtures at once, which spares the boots of whole journeys."""

    def __init__(self, trip, control):
        self.trip = trip
        self.control = control

    async def run(self, *stages, blame=False):
        """The results by check id. Where an id comes twice, a problem wins."""
        results = {}
        for stage in map(BY_NAME.get, stages):
            for result in await run_steps(stage.steps, self.trip):
                if results.get(result.id, True):
                    results[result.id] = await self.control.blame(stage, result) if blame else result
        return results

    async def consider(self, name):
        """Make this fixture the plugin under test."""
        self.trip.plugin = await pack(fixture_folder(name))
        self.trip.sources = contents.read_sources(self.trip.plugin)


@pytest.fixture
async def drive(dsh_start, dsh_build):
    async def prepare(profile):
        dsh = await dsh_start(profile, boot=False)
        dsh.observed = True
        return dsh

    async def start(*names):
        before = baseline.recall(dsh_build)
        if before is None:
            before = await baseline.measure(await prepare(Profile()))
            await baseline.remember(dsh_build, before)
        trip = Trip(await prepare(Profile(plugins=[fixture_folder(names[0])])), before)
        for name in names[1:]:
            copy_in(trip.rig.home, fixture_folder(name))
        driver = Driver(trip, Control(prepare, Profile(), trip))
        await driver.run("install")
        return driver

    return start
