"""A git URL gives the package that `dsh plugin add` installs from it. Every repository here is on this machine."""

import json
import subprocess

import pytest

from harness import Profile
from harness.checks import install
from harness.drivers.packages import contents
from harness.drivers.packages import profile as packages
from harness.drivers.packages.git import clone, parse
from harness.drivers.packages.node import pnpm_env
from harness.drivers.packages.pack import find_plugins, pack
from harness.system.errors import UsageError
from harness.system.redaction import redact
from tests.drivers.packages.samples import COMPILER, output_of, scripted, snapshot
from tests.homes import all_bytes

BUILD = "node joiner.cjs out.js source.js"
FILES = {"joiner.cjs": COMPILER, "source.js": "// built", "p.yml": "[]"}


def git(folder, *arguments):
    subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


async def test_a_git_url_gives_each_plugin_at_its_commit(write_files, commit, red):
    manifest = scripted(build="git rev-parse --verify HEAD && node ../../joiner.js out.js ../../shared.js")
    files = {"joiner.js": COMPILER, "shared.js": "// committed", "plugins/b/p.yml": "[]"}
    folder = write_files(files | {f"plugins/{name}/package.json": manifest | {"name": name} for name in "ab"})
    commit(folder)
    write_files({"shared.js": "// edited"})
    url = f"git+{folder.as_uri()}#main"
    sources = await find_plugins(url)
    assert sources == [f"{url}&path:/plugins/a", f"{url}&path:/plugins/b"]
    package = await pack(sources[1])
    assert package.name == "b"
    assert "committed" in output_of(package)
    result = install.files_packed(package, contents.references(package, {}))
    red(result, "installs it without out.js", blame="plugin")
    assert result.symptom == "contained"
    for source, says in (
        (url, "plugins/a, plugins/b"),
        (f"{url}x", "no branch or tag"),
        (f"{url}&path:/..", "no folder"),
    ):
        with pytest.raises(UsageError, match=says):
            await pack(source)


@pytest.mark.parametrize(
    ("scripts", "is_committed"),
    [
        ({"build": BUILD, "prepack": BUILD}, True),
        pytest.param({"prepare": BUILD}, True, marks=pytest.mark.thorough),
        ({"prepack": BUILD}, False),
    ],
)
async def test_it_is_refused_or_installed_as_by_the_host(dsh_start, write_files, commit, scripts, is_committed):
    output = {"out.js": "// committed"} if is_committed else {}
    commit(folder := write_files(FILES | output | {"package.json": scripted(**scripts)}))
    url, real, ours = f"git+{folder.as_uri()}", await dsh_start(boot=False), await dsh_start(boot=False)
    done = await real.command("plugin", "--profile", "web", "add", url, env=await pnpm_env())
    if done.code == 0:
        await ours.add_plugin(url)
        texts = [(each.home.profile / "node_modules/dsh-built/out.js").read_text("utf-8") for each in (real, ours)]
        assert texts == ["// committed"] * 2
    else:
        assert "ERR_PNPM_GIT_DEP_PREPARE_NOT_ALLOWED" in done.output
        with pytest.raises(packages.Gate, match="ERR_PNPM_GIT_DEP_PREPARE_NOT_ALLOWED"):
            await ours.add_plugin(url)
        allowed = await dsh_start(Profile(plugins=[url], allow_builds=["dsh-built"]), boot=False)
        assert "built" in (allowed.home.profile / "node_modules/dsh-built/out.js").read_text("utf-8")


@pytest.mark.thorough
async def test_each_spelling_finds_its_commit(write_files, commit, tmp_path, monkeypatch):
    for version in ("1.2.0", "1.10.0", "2.0.0"):
        commit(folder := write_files({"a/package.json": scripted() | {"version": version}, "a/p.yml": "[]"}))
        git(folder, "tag", f"v{version}")
        git(folder, "branch", f"release/{version}")
    (tmp_path / "gitconfig").write_text(
        f"[url {json.dumps(folder.as_uri())}]\ninsteadOf = https://github.com/me/it\n"
        "insteadOf = git@a.invalid:me/it.git\n"
        '[protocol]\nallow = never\n[protocol "file"]\nallow = always\n',
        encoding="utf-8",
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.chdir(tmp_path)
    spellings = {
        "me/it": "2.0.0",
        "me/it#semver:^1.0.0&path:/a": "1.10.0",
        "git+ssh://git@a.invalid:me/it.git#v1.2.0": "1.2.0",
        "https://github.com/me/it/tree/release/1.2.0/a": "1.2.0",
        "https://github.com/me/it/tree/release/1.10.0": "1.10.0",
    }
    assert {source: (await pack((await find_plugins(source))[0])).version for source in spellings} == spellings
    for source, says in (("me/it#semver:^3", "no tag for a version in"), ("me/other", "no such folder or file")):
        with pytest.raises(UsageError, match=says):
            await pack(source)


async def test_a_login_in_the_address_reaches_no_message_and_no_cache(write_files, commit, tmp_path, monkeypatch):
    commit(folder := write_files({"package.json": scripted(), "p.yml": f"[] # {tmp_path.name}"}))
    url = "https://4f2a9c81d07e:tulip-4711@a.invalid/it.git"
    (tmp_path / "gitconfig").write_text(f"[url {json.dumps(folder.as_uri())}]\ninsteadOf = {url}\n", encoding="utf-8")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("DSH_E2E_CACHE", str(tmp_path / "cache"))

    assert b"tulip-4711" not in all_bytes(await clone(parse(url)))
    assert redact("4f2a9c81d07e tulip-4711") == "[redacted] [redacted]"


async def test_a_git_hooks_variables_do_not_aim_us_at_the_users_repository(write_files, commit, monkeypatch):
    commit(folder := write_files({"package.json": scripted(), "p.yml": "[]"}))
    first = (folder / ".git/refs/heads/main").read_text(encoding="utf-8").strip()
    commit(write_files({"p.yml": "[] # later"}))
    before = snapshot(folder)
    for name, place in {"GIT_DIR": ".git", "GIT_INDEX_FILE": ".git/index"}.items():
        monkeypatch.setenv(name, str(folder / place))
    assert (await pack(f"git+{folder.as_uri()}#{first}")).name == "dsh-built"
    assert snapshot(folder) == before
