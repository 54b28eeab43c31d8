import json
import os
import re
import shutil
import subprocess
from importlib import metadata

import pytest
import yaml

from harness.cli import main
from harness.cli.init.config import bridge_wiring
from harness.cli.init.scaffold import own_source
from harness.evidence.plugin_host import ComposedRow
from harness.plans.check.discovery import Discovery
from harness.plans.config.settings import Settings
from harness.plans.scenario.loading import load
from harness.system.paths import PLUGINS


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    (tmp_path / "package.json").write_text("{}", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def workflow(root, name="dsh-e2e.yml"):
    written = yaml.safe_load((root / ".github" / "workflows" / name).read_bytes())
    return written["env"], {step.get("name"): step for step in written["jobs"]["nightly"]["steps"]}


def test_the_config_is_valid_and_so_are_its_examples(plugin):
    assert main(["init"]) == 0
    config = plugin / "dsh-e2e.yaml"
    assert Settings(config_path=config).config.plugin == str(plugin)

    config.write_text(re.sub(r"(?m)^# (\w+:$|  )", r"\1", config.read_text(encoding="utf-8")), encoding="utf-8")
    assert Settings(config_path=config).config.model_fields_set == {"plugin", "rows", "expect", "bridge"}


def test_no_file_is_overwritten(plugin, capsys):
    (plugin / "dsh-e2e.yaml").write_text("mine", encoding="utf-8")
    (plugin / "dsh-e2e.schema.json").symlink_to("elsewhere")
    assert main(["init"]) == 0
    (plugin / ".github" / "workflows" / "dsh-e2e.yml").write_text("edited", encoding="utf-8")
    assert main(["init"]) == 0

    assert (plugin / "dsh-e2e.yaml").read_text(encoding="utf-8") == "mine"
    assert (plugin / ".github" / "workflows" / "dsh-e2e.yml").read_text(encoding="utf-8") == "edited"
    assert not (plugin / "elsewhere").exists()
    assert capsys.readouterr().out.count("kept ") == 7


def test_the_workflow_of_a_plugin_in_a_subfolder_goes_to_the_top(plugin):
    folder = plugin / "packages" / "笔记 #1"
    folder.mkdir(parents=True)
    (folder / "package.json").write_text("{}", encoding="utf-8")

    assert main(["init", str(folder), "--source", ".github\\dsh_e2e-0.1.0-py3-none-any.whl"]) == 0

    env, steps = workflow(plugin, "dsh-e2e-packages-笔记-1.yml")
    assert env["DSH_E2E_SOURCE"] == ".github/dsh_e2e-0.1.0-py3-none-any.whl"
    assert steps["Run dsh-e2e"]["working-directory"] == "packages/笔记 #1"
    check = yaml.safe_load((plugin / ".github" / "workflows" / "dsh-e2e-packages-笔记-1-check.yml").read_bytes())
    actions = [step["uses"] for step in check["jobs"]["check"]["steps"] if "uses" in step]
    assert {action.partition("@")[0] for action in actions} >= {"actions/cache", "actions/upload-artifact"}
    assert all(re.search(r"@v\d+\.\d+\.\d+$", action) for action in actions)
    (node,) = (step["with"] for step in check["jobs"]["check"]["steps"] if "setup-node" in step.get("uses", ""))
    assert node["package-manager-cache"] is False
    assert (folder / "dsh-e2e.yaml").is_file()


def installed_from(monkeypatch, origin):
    monkeypatch.setattr(metadata.PathDistribution, "read_text", lambda self, name: json.dumps(origin))


def test_a_copy_from_a_git_address_pins_that_commit(monkeypatch):
    installed_from(monkeypatch, {"url": "https://example.org/e2e.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}})
    assert own_source() == "git+https://example.org/e2e.git@abc"


@pytest.mark.parametrize("url", ["file:///home/me/dsh-e2e", "https://me:secret@example.org/e2e.whl", ""])
def test_otherwise_the_workflow_asks_a_repository_variable(plugin, monkeypatch, capsys, url):
    installed_from(monkeypatch, {"url": url})
    assert main(["init"]) == 0
    assert workflow(plugin)[0]["DSH_E2E_SOURCE"] == "${{ vars.DSH_E2E_SOURCE }}"
    assert "Set the repository variable" in capsys.readouterr().out


@pytest.mark.skipif(not shutil.which("bash"), reason="the workflow's steps run in bash")
def test_a_pull_request_from_a_fork_needs_no_variable(plugin):
    assert main(["init"]) == 0
    # The step is run up to the install, and says what it would install.
    script = workflow(plugin)[1]["Install dsh-e2e"]["run"].replace("python -m pip", "echo")
    env = os.environ | {"DSH_E2E_SOURCE": "", "FROM_FORK": "true", "GITHUB_ENV": "env.txt"}

    def run():
        done = subprocess.run(["bash", "-ec", script], env=env, capture_output=True, encoding="utf-8")
        return done.returncode, done.stdout

    code, said = run()
    assert (code, "from a fork gets no repository variables" in said) == (1, True)
    (plugin / ".github" / "dsh_e2e-1.0-py3-none-any.whl").touch()
    code, said = run()
    assert (code, said.split()[-1]) == (0, ".github/dsh_e2e-1.0-py3-none-any.whl")


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["nowhere"], "is not a folder"),
        (["--source", "dsh-e2e==0.1.0"], "not on PyPI"),
        (["--source", "git+https://me:secret@example.org/e2e"], "holds a login"),
        (["--source", "a/${{ github.token }}"], "cannot stand in a workflow"),
    ],
)
def test_bad_input_writes_nothing(plugin, capsys, arguments, says):
    assert main(["init", *arguments]) == 2
    assert says in capsys.readouterr().err
    assert not (plugin / "dsh-e2e.yaml").exists()


def test_a_file_in_the_way_is_named(plugin, capsys):
    (plugin / ".github").touch()
    assert main(["init"]) == 2
    assert "Cannot write" in capsys.readouterr().err


@pytest.mark.thorough
@pytest.mark.turns_red("exercise.pinned")
async def test_it_pins_what_the_plugin_has(run_cli, tmp_path, dsh_start, play_on, red):
    folder = shutil.copytree(PLUGINS / "sound" / "notes", tmp_path / "笔记")
    assert run_cli("init", cwd=folder).code == 0
    settings = Settings(config_path=folder / "dsh-e2e.yaml")
    expect = settings.config.expect
    assert expect.tools["standard"].names == ["note_add"]
    assert {"preset": ["note-taker"], "route": ["/notes/count"]}.items() < expect.contributes.items()
    assert expect.contributes["slot"]

    dsh = await dsh_start(settings.subject)
    starter = load(folder / "scenarios" / "first.yaml", settings).plan(None, None).stages
    assert all(await play_on(dsh, [*starter, *expect.calling_stages()], plugin=settings.under_test))
    lost = expect.model_copy(update={"tools": {}, "contributes": {"route": ["/notes/count", "/notes/all"]}})
    (result,) = await play_on(dsh, list(lost.pinned_stages()), plugin=settings.under_test)
    red(result, "it no longer has the route /notes/all", blame="plugin")


def test_a_bridge_gets_its_wiring_as_far_as_it_can_be_told():
    row = ComposedRow("my-bridge", "a", "a", {"engines": [{"id": "omp", "command": "omp"}]})
    wiring = bridge_wiring(Discovery(contributes={"preset": ["acp-omp"]}, rows=[row], is_bridge=True))
    assert yaml.safe_load(wiring.replace("# ", "")) == {
        "rows": {"my-bridge": {"engines": [{"id": "omp", "command": "${engine.command}", "args": "${engine.args}"}]}},
        "bridge": {"preset": "acp-omp"},
    }
