import json
import string

import pytest

from harness.checks import profile as checks
from harness.evidence.abilities import Abilities, Ability, differences
from harness.report.phrases import phrases
from tests.homes import IDLE, snapshot, write, write_home

ENGLISH = {"LANGUAGE": "en"}


@pytest.fixture
def home(tmp_path):
    return write_home(tmp_path / "张 三", {"dsh-notes": IDLE, "dsh-gone": None})


def test_each_phrase_has_the_same_blanks_in_both_languages():
    def blanks(text):
        return {name for _, name, _, _ in string.Formatter().parse(text) if name}

    assert [key for key, each in phrases().items() if each.keys() != {"en", "zh"}] == []
    assert [key for key, each in phrases().items() if blanks(each["en"]) != blanks(each["zh"])] == []


def test_it_lists_the_profiles_in_the_language_of_the_system(run_cli, home):
    write_home(home, {"dsh-notes": IDLE}, profile="desktop")
    run = run_cli("doctor", env={"DSH_HOME": str(home), "LANGUAGE": "zh_CN"})
    assert run.code == 2
    assert all(words in run.output for words in ("1. desktop，位于", "2. web，位于", "--profile desktop"))


@pytest.mark.parametrize("option", ["--pack", "--report-dir"])
def test_it_refuses_to_write_into_the_home(run_cli, home, option):
    before = snapshot(home)
    run = run_cli("doctor", ".", option, "out", cwd=home, env=ENGLISH)
    assert (run.code, snapshot(home)) == (2, before)
    assert "inside the DSH home" in run.output


def test_a_scenario_cannot_bring_plugins(run_cli, home, tmp_path):
    scenario = write(tmp_path / "bug.yaml", "dsh-scenario: 1\nsteps:\n  - new\n  - add: dsh-other\n")
    run = run_cli("doctor", home, "--scenario", scenario, env=ENGLISH)
    assert run.code == 2
    assert "bug.yaml:4: doctor chooses the plugins itself" in run.output


def test_inspect_lists_the_plugins_and_points_to_doctor(run_cli, home):
    run = run_cli("inspect", home)
    assert run.code == 0
    assert "  dsh-notes  1.0.0  on\n  dsh-gone          not installed\n" in run.output
    assert f'dsh-e2e doctor "{home}"' in run.output
    [profile] = json.loads(run_cli("inspect", home, "--json").output)["profiles"]
    assert profile["plugins"][0] == {"name": "dsh-notes", "version": "1.0.0", "state": "on"}


@pytest.mark.turns_red("upgrade.kept")
def test_what_differs_between_two_hosts(red):
    size, tool = Ability("a", "setting", "a.size", "3"), Ability("a", "tool", "add")
    before = Abilities({"tool", "setting", "screen"}, [size, tool, Ability("a", "screen", "main")])
    after = Abilities({"tool", "setting"}, [size._replace(value="5"), tool._replace(name="put")])
    found = differences(before, after)
    assert [(each.name, each.what) for each in found] == [("a.size", "changed"), ("add", "lost"), ("put", "new")]
    red(checks.survives("a", "0.3", found), "a loses the tool add on dsh 0.3", blame="plugin")
    assert checks.survives("a", "0.3", found[2:])
