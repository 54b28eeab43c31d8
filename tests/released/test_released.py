"""What users wrote for the first release, and what it wrote for them, still works.

Everything in stored/ worked with that release, or came from it. Never change a file there: add one.
"""

import inspect
import json
import shutil
from pathlib import Path

import pytest

import harness
from harness import checks
from harness.cli import main

STORED = Path(__file__).with_name("stored")
SHARED_FLAGS = "--report-dir --config --dsh --engine --no-repairs --repeat --shard"
FLAGS = {
    "run": f"{SHARED_FLAGS} --plugin --update-expected",
    "check": SHARED_FLAGS,
    "probe": f"{SHARED_FLAGS} --own-account",
    "attach": f"{SHARED_FLAGS} --cdp",
    "nightly": f"{SHARED_FLAGS} --previous",
    "inspect": "--json",
    "reproduce": "--output --keep",
    "merge": "--report-dir --previous",
    "init": "--source",
    "setup": "--engine --dsh",
}
PYTEST_FLAGS = "report-dir config host engine plugin no-repairs update-expected repeat shard hunt-plans hunt-seed"
PARAMETERS = {
    "call": "name arguments text",
    "http_error": "status message",
    "stall": "text",
    "cut": "text",
    "Defect": "reason says",
    "Profile": "plugins rows patch files workspace env engine",
    "turn.completed": "turn",
    "turn.ended_as": "turn ending",
    "turn.replied": "turn text",
    "turn.tool_returned": "turn name text error",
    "tools.offered": "turn expected",
    "tools.logged": "log expected",
    **dict.fromkeys(("resume.same_tools", "resume.same_preset", "resume.history_kept"), "before after"),
    "export.downloads": "export",
    "page.boots": "state",
    "page.shows": "sighting",
    "log.valid": "log",
    **dict.fromkeys(("routing.engine_answered", "routing.stayed_native"), "turn frames"),
}
NEXT_NIGHT = """
from harness import checks

def test_mended(dsh_case): pass
def test_steady(dsh_case): assert checks.log.valid(None)
"""


@pytest.fixture(autouse=True)
def stored(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


def read(name):
    return json.loads((STORED / name).read_bytes())


def cut_to(new, old):
    """Without the keys that were added since."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: cut_to(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(cut_to, new, old))
    return new


@pytest.mark.parametrize("name", PARAMETERS)
def test_a_function_keeps_its_place_and_parameters(name):
    family, _, function = name.rpartition(".")
    found, old = getattr(getattr(checks, family) if family else harness, function), PARAMETERS[name].split()
    parameters = list(inspect.signature(found).parameters.values())
    assert [each.name for each in parameters[: len(old)]] == old
    added = [each for each in parameters[len(old) :] if each.kind is not each.VAR_KEYWORD]
    assert [each.name for each in added if each.default is each.empty] == []


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_keeps_its_flags(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(FLAGS[command].split()) <= set(capsys.readouterr().out.split())


def test_pytest_keeps_its_flags(pytestconfig):
    options = {f"dsh_{flag.replace('-', '_')}" for flag in PYTEST_FLAGS.split()}
    assert options <= vars(pytestconfig.option).keys()


def test_every_key_of_a_config_a_scenario_and_a_recipe_is_still_known(run_cli):
    """An unknown key exits with 2."""
    engines = ["--engine", "scripted", "--engine", "engine.yaml"]
    run = run_cli("run", "every-step.yaml", "--config", "every-key.yaml", *engines, "--", "--collect-only")
    assert (run.code, "1 test collected" in run.output) == (0, True), run.output


def test_inspect_still_gives_all_that_it_gave(capsys):
    assert main(["inspect", str(STORED / "session.jsonl"), "--json"]) == 1
    assert cut_to(json.loads(capsys.readouterr().out), old := read("inspect.json")) == old


def test_a_report_opens_whole(tmp_path):
    assert main(["merge", str(STORED / "report.json"), "--report-dir", str(tmp_path / "merged")]) == 0
    assert cut_to(json.loads((tmp_path / "merged" / "report.json").read_bytes()), old := read("report.json")) == old


def test_tonight_is_compared_with_its_last_night(run_cli, tmp_path):
    (tmp_path / "test_night.py").write_text(NEXT_NIGHT, encoding="utf-8")
    run_cli("nightly", "test_night.py", "--dsh", "0.2.1rc2", "--engine", "scripted", "--report-dir", ".")
    report = json.loads((tmp_path / "report.json").read_bytes())
    assert report["compared_with"]
    assert "test_night.py::test_mended" in json.dumps(report["changes"])


@pytest.mark.thorough
def test_a_python_test_and_a_scenario_with_a_known_bug_still_pass(run_cli):
    run = run_cli("run", "author.py", "known-bug.yaml", "--engine", "scripted")
    assert run.code == 0, run.output
    assert sum(entry.known for entry in run.report.checks) == 12
