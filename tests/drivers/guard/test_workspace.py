"""The workspace is a real repository, and git finds none above it."""

import shutil
import subprocess

from harness import Profile
from harness.drivers.host import repository
from harness.drivers.host.home import Home
from harness.system.isolation import isolated_env


def git(folder, env, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, env=env, capture_output=True, encoding="utf-8")


def test_the_history_is_sound_and_the_same_in_every_home_and_copy(tmp_path):
    env = isolated_env(tmp_path / "user", tmp_path / "tmp")
    (tmp_path / "家 home").mkdir()
    repository.add_history(Home(tmp_path / "家 home").workspace)
    workspace = Home(shutil.copytree(tmp_path / "家 home", tmp_path / "copy")).workspace
    assert git(workspace, env, "fsck", "--strict").returncode == 0
    assert git(workspace, env, "log", "--format=%h").stdout.split() == ["22df4ef", "2b11adf", "a35a17a"]
    status = git(workspace, env, "status", "--short").stdout.splitlines()
    assert status == [" M notes/plan.md", "A  src/horn.js", "?? notes/ideas.md"]


def test_git_never_climbs_to_the_users_repository_even_without_our_variables(tmp_path):
    env = isolated_env(tmp_path / "user", tmp_path / "tmp")
    assert git(tmp_path, env, "init").returncode == 0
    (tmp_path / "rig").mkdir()
    home = Home(tmp_path / "rig")
    assert git(home.workspace, env, "rev-parse", "--show-prefix", "--git-dir").stdout.split() == [".git"]
    shutil.rmtree(home.workspace / ".git")
    for folder in (home.root, home.dsh, home.workspace):
        assert "not a git repository" in git(folder, env, "rev-parse").stderr


def test_an_authors_commits_are_a_sound_history(tmp_path):
    env, workspace = isolated_env(tmp_path / "user", tmp_path / "tmp"), Home(tmp_path).workspace
    first = {"message": "Start", "files": {"文档/计划 一.md": "${word}", "a.json": {"a": 1}, "a/b": "", "old.txt": "x"}}
    commits = Profile(git=[first, {"message": "删除", "files": {"old.txt": None}}]).as_control().git
    repository.add_commits(workspace, [commit.filled({"word": "灯"}) for commit in commits])
    assert git(workspace, env, "fsck", "--strict").returncode == 0
    assert git(workspace, env, "status", "--short", "--branch").stdout == "## main\n"
    assert git(workspace, env, "show", "--format=%s", "--name-status").stdout.split() == ["删除", "D", "old.txt"]
    assert git(workspace, env, "show", "HEAD~:文档/计划 一.md").stdout == "灯"
