"""What `--dsh` takes. The wheels here are empty stand-ins on a local index: they are installed and never started."""

import asyncio
import json
import os
import sys
import zipfile
from unittest.mock import AsyncMock

import pytest

from harness.drivers.host.builds import REPAIRS, find_build, known_builds, known_repairs
from harness.drivers.host.releases import require_recent_node
from harness.run.case import Case
from harness.system.errors import Unavailable, UsageError

PROGRAM = "deepseek_harness_runtime/runtime/deepseek-harness-sdk-runtime-any"


@pytest.fixture
def index(tmp_path, monkeypatch):
    """Call it to publish a version."""
    folder = tmp_path / "index"
    folder.mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", folder.as_uri())
    monkeypatch.setenv("DSH_E2E_CACHE", str(tmp_path / "缓存 cache"))

    def publish(version):
        name = f"deepseek_harness_runtime_bin-{version}"
        with zipfile.ZipFile(folder / f"{name}-py3-none-any.whl", "w") as wheel:
            about = f"Metadata-Version: 2.1\nName: deepseek-harness-runtime-bin\nVersion: {version}\n"
            wheel.writestr(f"{name}.dist-info/METADATA", about)
            wheel.writestr(f"{name}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{name}.dist-info/RECORD", "")
            for program in map(zipfile.ZipInfo, (f"{PROGRAM}-rg", PROGRAM)):
                program.external_attr = 0o100755 << 16
                wheel.writestr(program, "")

    return publish


async def test_an_unknown_release_is_installed_once_and_labelled_untested(index, tmp_path, monkeypatch):
    index("0.9.0")
    index("0.10.0rc1")
    shown = []
    monkeypatch.setattr("harness.system.progress.sink", shown.append)

    builds = await asyncio.gather(find_build("Latest"), find_build("0.10.0-rc.1"), find_build("v0.10.0RC1"))

    assert builds[0] == builds[1] == builds[2]
    assert builds[0].command == (str(tmp_path / "缓存 cache" / "hosts" / "0.10.0rc1" / PROGRAM),)
    assert shown == ["Installing dsh 0.10.0rc1 into the cache"]
    case = Case("a test")
    case.uses(builds[0])
    assert (case.report.untested, case.report.repairs) == (["0.10.0rc1"], [])

    monkeypatch.setenv("PIP_FIND_LINKS", "")
    assert await find_build("0.10.0rc1") == builds[0]


async def test_a_version_that_does_not_exist_is_bad_usage(index, tmp_path):
    index("0.9.0")
    with pytest.raises(UsageError, match=r"There are: 0\.9\.0\."):
        await find_build("0.9.1")
    assert not [path for path in (tmp_path / "缓存 cache" / "hosts").iterdir() if path.is_dir()]


@pytest.mark.turns_red("install.host")
@pytest.mark.parametrize(("spec", "says"), [("0.9.0", "dsh-e2e setup --dsh 0.9.0"), ("latest", "give --dsh a version")])
async def test_without_an_index_the_result_is_inconclusive(index, red, spec, says):
    with pytest.raises(Unavailable) as caught:
        await find_build(spec)
    red(caught.value, says, verdict="inconclusive", blame="environment")


@pytest.mark.parametrize("spec", ["", "newest", "./missing/dsh", "npm:", "npm:^0.1", "npm:../x", "npm:--help"])
async def test_what_names_no_host_is_bad_usage(spec):
    with pytest.raises(UsageError, match=r"[Gg]ive (a wheel|an exact) version"):
        await find_build(spec)


async def test_a_path_is_asked_for_its_version(tmp_path):
    installed = await find_build()
    assert await find_build(os.path.relpath(installed.command[0])) == installed
    with pytest.raises(UsageError, match="Is it DSH"):
        await find_build(sys.executable)


@pytest.mark.parametrize(
    ("manifest", "enough", "too_old"),
    [({}, (22, 19, 0), (22, 9, 0)), ({"engines": {"node": "^24.22.3 || >=26"}}, (24, 22, 3), (24, 9, 0))],
)
async def test_an_npm_build_is_not_blamed_for_an_old_node(monkeypatch, tmp_path, manifest, enough, too_old):
    (tmp_path / "package.json").write_text(json.dumps(manifest), encoding="utf-8")
    monkeypatch.setattr("harness.drivers.host.releases.node_version", AsyncMock(side_effect=[enough, too_old]))
    await require_recent_node("node", script := str(tmp_path / "lib" / "bin.js"))
    with pytest.raises(Unavailable, match=rf"needs Node\.js .*, and node is v{too_old[0]}\.9\.0"):
        await require_recent_node("node", script)


def test_every_repair_file_is_used_and_every_defect_is_narrow():
    builds = known_builds().values()
    preloads = {repair.preload for repair in known_repairs() if repair.preload}
    assert preloads == {path.name for path in REPAIRS.iterdir()}
    assert all(defect.says for facts in builds for defect in facts.defects.values())
