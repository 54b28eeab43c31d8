"""The failures that the release with forty verbs of its own has saved still load, and still show their fault."""

import shutil
from pathlib import Path

import pytest

from harness.plans.scenario.loading import load
from harness.steps.trial import RunTrial
from harness.steps.vocabulary import VERBS
from harness.system.errors import UsageError

SAVED = Path(__file__).with_name("stored") / "saved"
TUTORIAL = Path(__file__).resolve().parents[2] / "examples" / "tutorial"


def verbs(name):
    steps = load(SAVED / name).scenario.steps
    return [f"trial {step.trial}" if isinstance(step, RunTrial) else step.verb for step in steps]


def test_each_old_verb_becomes_its_step_or_its_trial():
    found = verbs("every-verb.yaml")
    assert [each for each in found if each.startswith("trial")] == ["trial screens", "trial calls", "trial hooks"]
    assert len({each for each in found if each.split()[0] not in VERBS}) == 33


def test_an_upgrade_keeps_its_old_version():
    (step,) = load(SAVED / "upgrade.yaml").scenario.steps
    assert (step.trial, Path(step.upgrade_from).name) == ("upgrade", "notes")


def test_a_mistake_in_an_old_step_has_its_line(tmp_path):
    (file := tmp_path / "a.yaml").write_text("dsh-scenario: 1\nsteps:\n  - new\n  - read_nonce: nobody\n", "utf-8")
    with pytest.raises(UsageError, match=r"a\.yaml:4.*nobody"):
        load(file)


@pytest.mark.thorough
def test_they_still_show_their_faults(run_cli, tmp_path):
    shutil.copytree(SAVED, tmp_path, dirs_exist_ok=True)
    shutil.copytree(TUTORIAL, tmp_path / "tutorial")
    run = run_cli("run", "call.yaml", "presets.yaml", "removal.yaml", "slots.yaml")
    shown = {(entry.test.partition(".")[0], entry.id) for entry in run.problems if entry.blame == "plugin"}
    assert shown >= {
        *(("call", "exercise.throws"), ("presets", "turn.preset")),
        *(("removal", "uninstall.history"), ("slots", "page.slots")),
    }
