"""What is dead or costly is told with its line, and its sound twin is left alone."""

import pytest

from harness.system.paths import PLUGINS

FOLDER = PLUGINS / "dead-parts"


def line_of(words):
    lines = (FOLDER / "index.js").read_text(encoding="utf-8").splitlines()
    return f"index.js:{next(number for number, line in enumerate(lines, 1) if words in line)}"


def assert_suspects(run, expected):
    assert run.code == 0, run.output
    found = {f"{each.kind} {each.name}": each.reason for each in run.report.contributions if each.state == "suspect"}
    assert found.keys() == expected.keys(), run.output
    for name, (says, words_of_line) in expected.items():
        assert says in found[name]
        assert line_of(words_of_line) in found[name]


@pytest.mark.nightly
def test_hooks_finds_dead_listeners_and_rows_that_stay_on(run_cli):
    expected = {
        "hook settings/updated": ("but it has settings/document-updated", "settings/updated"),
        "hook tools/result": ("an error at every use for edit: ENOENT", "rules.json"),
        "row dead-parts, dead-parts-chime": ("the hook agent/status runs", "ctx.root.plugin"),
        "row dead-parts-chime": ("the row dead-parts starts its code", "ctx.plugin(chime)"),
    }
    assert_suspects(run_cli("check", FOLDER, "--only", "hooks"), expected)


@pytest.mark.thorough
def test_life_finds_dead_parts_and_files_and_shows_the_costs(run_cli):
    run = run_cli("check", FOLDER, "--only", "life")
    expected = {
        "part that injects command": ("but it has commands", "['command']"),
        "file DSH_HOME/.agent-presets": ("a preset is a row", "preset.yml"),
        "file DSH_HOME/prompts": ("never looks at it", "daily.md"),
        "api settings/updated": ("This host has no event settings/updated", "settings/updated"),
        "hook session/event": ("again at every turn", "ctx.on('session/event'"),
    }
    assert_suspects(run, expected)

    costs = {each.measure: each for each in run.report.costs}
    assert all(each.control is not None for each in costs.values())
    assert {measure for measure, each in costs.items() if each.stands_out} == {
        "start_seconds",
        "prompt_lines_changed_by_restart",
    }
    assert costs["prompt_lines_changed_between_turns"].value == 0
    assert 0 <= costs["request_tokens"].value - costs["request_tokens"].control < 100
    assert "COST     lines of the system prompt that change after a restart: 1" in run.output
    assert "What dsh-dead-parts costs" in (run.folder / "report.html").read_text(encoding="utf-8")
