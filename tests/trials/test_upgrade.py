import pytest

from harness import Profile
from harness.run.case import Case
from harness.run.hosts import Hosts
from harness.run.plan import Plan
from harness.steps.calls.keys import ExerciseKeys
from harness.system.paths import PLUGINS
from harness.trials.upgrade import checks as upgrade
from harness.trials.upgrade.trial import UpgradeTrial

OLD, NEW = (str(PLUGINS / "upgrades" / name) for name in ("old", "new"))


@pytest.fixture
def problems_of(dsh_start):
    async def take(old, new):
        plan = Plan(profile=Profile().guarded(), plugin=new, stages=[], boots=False, improvises=True)
        async with Hosts(plan, dsh_start, Case("upgrade")).subject() as run:
            async for stage in UpgradeTrial(old, ExerciseKeys()).stages(None, run):
                await run.take(stage)
        return [finding.result for finding in run.findings if not finding.result.ok]

    return take


@pytest.mark.thorough
@pytest.mark.turns_red("upgrade.session", "upgrade.settings", "exercise.throws")
async def test_a_version_that_forgets_the_old_preset_setting_and_file(problems_of, red):
    session, setting, file = await problems_of(OLD, NEW)
    red(session, "a session of the preset diarist, made with dsh-diary 1.0.0, cannot go on")
    red(setting, "shown was set to 21 and is gone, while the new entriesShown is 20")
    red(file, "This was on what dsh-diary 1.0.0 had stored", blame="plugin")


@pytest.mark.nightly
async def test_a_version_that_changes_nothing_passes(problems_of):
    assert await problems_of(OLD, OLD) == []


@pytest.mark.turns_red("upgrade.old")
async def test_another_package_is_no_older_version(problems_of, red):
    (problem,) = await problems_of(str(PLUGINS / "sound" / "greeter"), NEW)
    red(problem, "is not a version of dsh-diary", verdict="inconclusive")


@pytest.mark.parametrize(
    ("now", "is_kept"),
    [({"size": 21}, True), ({"list": {"size": 21}}, True), ({"wide": True}, True), ({"size": 20}, False)],
    ids=["kept", "moved", "dropped", "reset"],
)
def test_a_setting_may_move_or_go_but_not_fall_back(now, is_kept):
    assert upgrade.settings_kept("1.0", "row", {"size": 20}, {"size": 21}, now).ok == is_kept
