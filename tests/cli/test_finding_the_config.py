"""A config is read, or the user hears why not. Each holds a mistake, so that reading it ends the run at once."""

import pytest

from harness.cli import main
from harness.plans.config.settings import find_config
from harness.system import progress


@pytest.fixture
def said(tmp_path, monkeypatch, capsys):
    def run(files, *arguments, cwd="."):
        for name in files:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text("was_read: 1", encoding="utf-8")
        monkeypatch.chdir(tmp_path / cwd)
        assert main(["run", *arguments]) == 2
        return capsys.readouterr().err

    return run


@pytest.mark.parametrize("name", ["dsh-e2e.yml", "DSH-E2E.YAML"])
def test_another_spelling_is_read(said, name):
    assert f"{name}:1: was_read" in said([name], "presets")


@pytest.mark.parametrize("name", ["dsh_e2e.yaml", ".dsh-e2e.yml", "dsh-e2e.yaml.txt", "dsh-e2e.config.json"])
def test_a_near_miss_is_refused_by_name(said, name):
    assert f"{name} would not be read. Rename it" in said([name], "presets")


def test_two_configs_in_one_folder_are_refused(said):
    assert "are both configs" in said(["dsh-e2e.yaml", "dsh-e2e.yml"], "presets")


@pytest.mark.parametrize(
    ("arguments", "cwd"),
    [(["mine/tests/a.yaml"], "."), (["presets", "--plugin", "mine"], "."), (["a.yaml"], "mine/tests")],
)
def test_without_one_here_that_of_the_plugins_project_is_read(said, arguments, cwd):
    files = ["mine/package.json", "mine/dsh-e2e.yaml", "mine/tests/a.yaml"]
    assert "dsh-e2e.yaml:1: was_read" in said(files, *arguments, cwd=cwd)


def test_a_config_that_loses_to_another_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "sink", (notes := []).append)
    (inner := tmp_path / "inner").mkdir()
    for path in (inner / "dsh-e2e.yaml", tmp_path / "dsh-e2e.yaml", tmp_path / "dsh-e2e.schema.json"):
        path.touch()
    assert find_config(inner, tmp_path, inner / "..") == inner / "dsh-e2e.yaml"
    assert [" is not read" in note for note in notes] == [True]
