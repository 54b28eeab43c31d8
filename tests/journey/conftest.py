import json

import pytest

from harness import Profile
from harness.host.packages import copy_in
from harness.host.packages_pack import pack
from harness.journey import baseline, contents
from harness.journey.control import Control
from harness.journey.observer import observed
from harness.journey.stages import BY_NAME, run_steps
from harness.journey.trip import Trip
from harness.paths import PLUGINS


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
        return await dsh_start(observed(profile), boot=False)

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


@pytest.fixture
def faulty():
    return lambda name: PLUGINS / "faulty" / name


@pytest.fixture
def write_plugin(tmp_path):
    """A stranger's plugin, in a folder whose name has a space and Chinese."""

    def write(sources=None, folder="我的 插件", **manifest):
        name = manifest.setdefault("name", "@stranger/plugin")
        defaults = {"version": "0.1.0", "type": "module", "main": "index.js", "dsh": {"bundle": {"patch": "./p.yml"}}}
        all_files = {
            "package.json": json.dumps(defaults | manifest),
            "p.yml": json.dumps([{"insert": [{"id": "stranger", "name": name}]}]),
            "index.js": "export function apply() {}\n",
        }
        for path, text in (all_files | (sources or {})).items():
            (file := tmp_path / folder / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        return tmp_path / folder

    return write
