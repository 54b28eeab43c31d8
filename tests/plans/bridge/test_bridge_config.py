"""The `bridge` key: which bridge is tested, and what a mistake in it says."""

import shutil
from pathlib import Path

import pytest

from harness.plans.bridge.subject import REFERENCE, subject_of
from harness.plans.config.settings import Settings
from harness.system.errors import Unavailable, UsageError

EXAMPLE = Path(__file__).parents[3] / "examples" / "dsh-multi-acp" / "dsh-e2e.yaml"
ROWS = """\
rows:
  mine:
    mcp: {include: [only-this]}
    engines: [{id: e2e, command: "${engine.command}", args: "${engine.args}", mcp: none}]
"""


@pytest.fixture
def subject(tmp_path):
    def read(text):
        (path := tmp_path / "dsh-e2e.yaml").write_text(text, encoding="utf-8")
        return subject_of(Settings(config_path=path))

    return read


@pytest.mark.parametrize("text", ["", "plugin: .\n", "plugin: .\nbridge:\n  # preset: later\n"])
def test_without_a_preset_the_subject_is_the_reference_bridge_alone(subject, text):
    assert subject(text).is_reference
    assert subject(text).profile.plugins == [str(REFERENCE)]


def test_an_engine_without_a_preset_is_not_passed_over(subject, red):
    with pytest.raises(Unavailable) as caught:
        subject(ROWS)
    red(caught.value, "add `bridge: {preset: ID}`", verdict="inconclusive")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("plugin: .\nbridge: {preset: mine}\n", "dsh-e2e.yaml:2: bridge: nothing starts an engine"),
        (ROWS + "bridge: {preset: mine, contract: dsh-multi-acp}\n", ":5: bridge.contract: under this contract"),
        (ROWS + "bridge: {contract: dsh-multi-acp}\n", ":5: bridge: add the key 'preset'"),
        (ROWS + "bridge: {preset: ' '}\n", ":5: bridge.preset: "),
        (ROWS + "bridge: {presets: acp-e2e}\n", "Did you mean 'preset'?"),
        (ROWS + "bridge: {preset: acp-e2e, without: [mpc]}\n", "'mcp'"),
        (ROWS + "bridge: acp-e2e\n", ":5: bridge: expected `key: value` lines"),
    ],
)
def test_a_mistake_names_its_line(subject, text, says):
    with pytest.raises(UsageError) as caught:
        subject(text)
    assert says in str(caught.value)


def test_a_mistake_exits_2_before_any_host_starts(tmp_path, run_cli):
    (tmp_path / "dsh-e2e.yaml").write_text("plugin: .\nbridge: {preset: mine}\n", encoding="utf-8")
    run = run_cli("run", "bridge")
    assert run.code == 2, run.output
    assert "${engine.command}" in run.output


def test_without_the_contract_the_users_rows_are_left_alone(subject):
    mine = subject(ROWS + "bridge: {preset: acp-e2e}\n")
    assert mine.equipped().profile.rows == mine.profile.rows


def test_the_contract_gives_further_engines_and_empties_the_users_include(subject):
    mine = subject(ROWS + "bridge: {preset: acp-e2e, contract: dsh-multi-acp}\n")
    equipped = mine.equipped()
    row = equipped.profile.rows["mine"]
    assert {engine["id"]: engine.get("mcp") for engine in row["engines"]} == {
        "e2e": "none",
        "e2e-second": "none",
        "e2e-hasty": None,
    }
    assert row["mcp"]["include"] == []
    assert (equipped.keys.second_preset, equipped.keys.timeout_preset) == ("acp-e2e-second", "acp-e2e-hasty")
    assert len(mine.profile.rows["mine"]["engines"]) == 1


@pytest.mark.parametrize(
    ("row", "engine", "setting"),
    [
        ("{enabled: false, include: [a]}", "inherit", "`mcp.enabled`"),
        ("false", "inherit", "`mcp.enabled`"),
        ("{}", "none", "the `mcp` of the engine e2e"),
        ("{include: [a]}", "inherit", ""),
    ],
)
def test_mcp_stays_off_where_the_user_switched_it_off(subject, row, engine, setting):
    rows = ROWS.replace("{include: [only-this]}", row).replace("mcp: none", f"mcp: {engine}")
    assert subject(rows + "bridge: {preset: acp-e2e, contract: dsh-multi-acp}\n").equipped().mcp_switched_off == setting


def test_the_example_for_dsh_multi_acp_handles_its_traps():
    example = subject_of(Settings(config_path=EXAMPLE))
    row = example.profile.rows["multi-acp"]
    assert example.profile.env["DSH_PROFILE"] == "web"
    assert row["trace"] == example.profile.env["DSH_MULTI_ACP_TRACE"] == example.keys.trace
    assert (row["promptTimeoutMs"], row["defaultEngine"]) == (0, "e2e")
    assert example.keys.tools == subject_of(Settings()).keys.tools


@pytest.mark.thorough
def test_on_an_older_host_the_reference_bridge_is_inconclusive(run_cli):
    run = run_cli("run", "routing", "--dsh", "0.1.5rc1")
    assert run.code == 3, run.output
    assert "the reference bridge does not run on dsh 0.1.5rc1" in run.output


@pytest.mark.nightly
def test_the_example_runs_on_a_bridge_with_that_contract(tmp_path, run_cli):
    """dsh-multi-acp is in no registry, so the reference bridge stands in under its row's id."""
    shutil.copytree(REFERENCE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "dsh-e2e.yaml").write_bytes(EXAMPLE.read_bytes() + b"timeouts: {boot: 240, turn: 180}\n")
    (tmp_path / "cordis.patch.yml").write_bytes(b"- insert: [{id: multi-acp, name: dsh-reference-bridge}]\n")
    run = run_cli("run", "bridge/test_presets.py")
    assert run.code == 0, run.output
