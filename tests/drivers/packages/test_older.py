"""What `--against` may name."""

import subprocess
from pathlib import Path

import pytest

from harness.drivers.packages.older import older_source
from harness.evidence.package import Package
from harness.system.errors import UsageError


def git(folder, *arguments):
    identity = ["-c", "user.name=Author", "-c", "user.email=author@example.test"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def package_in(folder):
    return Package(Path("plugin.tgz"), {"name": "notes"}, frozenset(), folder)


@pytest.fixture
def clone(tmp_path, write_plugin):
    """A shallow one, with the plugin in a subfolder, and an edit that is not committed."""
    git(tmp_path, "init", "--initial-branch=main", "origin")
    for _ in range(2):
        git(tmp_path / "origin", "commit", "--allow-empty", "-m", "Before the plugin")
    write_plugin({"index.js": "old"}, folder="origin/插件 一", name="notes")
    git(tmp_path / "origin", "add", ".")
    git(tmp_path / "origin", "commit", "-m", "Add the plugin")
    git(tmp_path, "clone", "--depth=2", (tmp_path / "origin").as_uri(), "我的 clone")
    (tmp_path / "我的 clone" / "插件 一" / "index.js").write_text("new", encoding="utf-8")
    return tmp_path / "我的 clone"


async def test_a_git_ref_is_read_without_changing_the_repository(clone):
    before, new = files_in(clone), package_in(clone / "插件 一")
    assert Path(await older_source("origin/main", new), "index.js").read_text(encoding="utf-8") == "old"
    assert await older_source("HEAD^1", new) is None
    assert files_in(clone) == before


@pytest.mark.parametrize("mistyped", ["mian", "origin/mian", "1.2.0", "--output=x"])
async def test_a_mistyped_ref_is_not_looked_for_on_npm_or_github(clone, mistyped):
    with pytest.raises(UsageError, match=r"no such git ref.*notes@VERSION"):
        await older_source(mistyped, package_in(clone / "插件 一"))


@pytest.mark.parametrize("source", ["notes", "notes@1.2.0", "github:author/notes#v1"])
async def test_the_plugins_own_name_and_an_address_are_taken_as_they_are(source):
    assert await older_source(source, package_in(None)) == source
