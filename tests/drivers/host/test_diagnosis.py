"""Repairs follow from symptoms. The older wheels come from pip's index the first time."""

from dataclasses import replace
from unittest.mock import AsyncMock

import pytest

from harness import Profile
from harness.drivers.host.builds import find_build, known_builds
from harness.drivers.host.diagnosis import diagnose, repaired
from harness.system.errors import Halt
from harness.system.paths import PLUGINS


@pytest.mark.thorough
async def test_a_release_of_an_unknown_version_gets_its_repairs_and_is_examined_once(tmp_path, monkeypatch):
    known = await find_build()
    monkeypatch.setenv("DSH_E2E_CACHE", str(tmp_path))
    unseen = replace(known, version="0.9.0", tested=False, repairs=(), dead_rows=())

    found = await repaired(unseen)

    assert (found.repairs, found.dead_rows) == (known.repairs, known.dead_rows)
    monkeypatch.setattr("harness.drivers.host.diagnosis.diagnose", AsyncMock(side_effect=AssertionError))
    assert await repaired(unseen) == found


async def test_a_host_that_no_repair_mends_fails_with_its_own_words_and_is_not_remembered(tmp_path, monkeypatch, red):
    known = await find_build()
    monkeypatch.setenv("DSH_E2E_CACHE", str(tmp_path))
    broken = replace(known, command=(*known.command, "--no-such-option"), tested=False)
    with pytest.raises(Halt) as caught:
        await repaired(broken)
    red(caught.value, "does not work without any plugin, and no known repair fits", blame="host")
    assert "The end of its log:\nerror: " in str(caught.value)
    assert not [path for path in (tmp_path / "diagnoses").iterdir() if path.is_dir()]


@pytest.mark.thorough
@pytest.mark.parametrize("version", known_builds())
async def test_what_is_on_record_is_what_the_wheel_shows(version):
    found, recorded = await diagnose(await find_build(version)), known_builds()[version]
    assert (found.repairs, found.dead_rows) == (recorded.repairs, recorded.dead_rows)


@pytest.mark.nightly
def test_a_wheel_that_is_not_on_record_runs_a_suite(run_cli):
    run = run_cli("run", "resume/test_resume.py", "--dsh", "0.1.2rc1", timeout=1500)
    assert run.code == 0, run.output
    assert run.report.untested == ["0.1.2rc1"]
    assert "no-model-titles" in [repair.name for repair in run.report.repairs]


async def test_a_host_that_makes_no_profile_fails_with_its_own_words(dsh_start, dsh_build):
    broken = replace(dsh_build, command=(*dsh_build.command, "--no-such-option"))
    with pytest.raises(Halt) as caught:
        await dsh_start(Profile(plugins=[PLUGINS / "idle"]), build=broken)
    assert "the host made no profile" in str(caught.value)
    assert "\nerror: " in str(caught.value)
