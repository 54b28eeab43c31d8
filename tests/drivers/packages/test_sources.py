"""Finding the plugins in what the user named."""

import pytest

from harness.drivers.packages import git
from harness.drivers.packages.pack import find_plugins
from harness.drivers.packages.workspace import workspace_of

PLUGIN = {"name": "a", "version": "1.0.0", "dsh": {"bundle": {"patch": "p.yml"}}}


@pytest.mark.parametrize(
    ("root", "plugins", "found"),
    [
        ({}, ["plugin", "more/b", "tests/fixtures/c", "node_modules/d", "plugin/inner"], ["more/b", "plugin"]),
        ({}, ["examples/a"], ["examples/a"]),
        (PLUGIN, ["packages/a"], ["."]),
        (PLUGIN | {"workspaces": ["packages/*"]}, ["packages/a", "other/b"], [".", "packages/a"]),
    ],
)
async def test_plugins_of_a_repository(write_files, root, plugins, found):
    folder = write_files({"package.json": root} | {f"{path}/package.json": PLUGIN for path in plugins})
    assert await find_plugins(folder) == [str(folder / path) for path in found]


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_a_member_finds_its_workspace(write_files, start):
    patterns = f"{start}packages:\r\n  - './packages/**'\r\n  - '!**/left-out'\r\n"
    members = {f"packages/{path}/package.json": PLUGIN for path in ("deep/a", "left-out")}
    folder = write_files({"pnpm-workspace.yaml": patterns, **members})
    assert workspace_of(folder / "packages/deep/a").root == folder
    assert workspace_of(folder / "packages/left-out").root == folder / "packages/left-out"


@pytest.mark.parametrize("pattern", ["{plugins,libs}/*", "{apps/*,{libs,plugins}/?}", "@(plugins|libs)/[a-z]"])
def test_a_pattern_may_list_alternatives(write_files, pattern):
    members = {f"{path}/package.json": PLUGIN for path in ("plugins/a", "libs/b", "other/c")}
    folder = write_files({"package.json": {"workspaces": [pattern]}, **members})
    assert set(workspace_of(folder / "plugins/a").members) == {folder, folder / "plugins/a", folder / "libs/b"}


@pytest.mark.parametrize(
    ("source", "parts"),
    [
        ("github:owner/name#v1&path:/a/b", ("https://github.com/owner/name", "v1", "a/b")),
        ("https://github.com/owner/name/tree/main/a/b", ("https://github.com/owner/name", "main", "a/b")),
        ("git+ssh://git@example.invalid/name.git#path:a", ("ssh://git@example.invalid/name.git", "", "a")),
        ("git@example.invalid:owner/name.git", ("git@example.invalid:owner/name.git", "", "")),
        ("git+ssh://me@example.invalid:owner/name.git", ("me@example.invalid:owner/name.git", "", "")),
        ("git+ssh://git@example.invalid:22/name.git#v1::path:a", ("ssh://git@example.invalid:22/name.git", "v1", "a")),
        ("https://example.invalid/name.git#dev", ("https://example.invalid/name.git", "dev", "")),
    ],
)
def test_spellings_of_a_git_url(source, parts):
    assert (repository := git.parse(source)) == git.Repository(*parts)
    assert git.parse(repository.spec) == repository


@pytest.mark.parametrize("source", ["name@1", "owner/name", "https://github.com/owner/name/releases/download/1/a.tgz"])
def test_what_is_no_git_url(source):
    assert git.parse(source) is None
