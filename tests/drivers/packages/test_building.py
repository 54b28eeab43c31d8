"""Fresh clones, built by real package managers against a registry that the test serves."""

import asyncio
import os

import pytest

from harness.checks import install
from harness.drivers.packages import contents
from harness.drivers.packages.building.managers import Manager, manager_of
from harness.drivers.packages.node import RECENT_NODE
from harness.drivers.packages.pack import pack
from harness.system.errors import Halt, Unavailable
from tests.drivers.packages.samples import (
    COMPILER,
    NPM,
    PNPM,
    each_manager,
    output_of,
    plugin,
    scripted,
    snapshot,
    using,
)


@each_manager(NPM, PNPM)
async def test_a_workspace_is_built_without_what_the_registry_lacks(manager, compiler, write_files):
    own = "workspace:^" if manager.name == "pnpm" or manager.is_berry or manager.name == "bun" else "^2.0.0"
    root = {"private": True, "workspaces": ["packages/*"], "devDependencies": {"joiner": "^1"}}
    root |= using(manager)
    development = {"joiner": "^1", "@absent/types": "1.0.0", "absent-too": "1.0.0"}
    scripts = {"build": "joiner out.js ../words/out.js source.js"}
    words = {"name": "words", "version": "2.0.0", "scripts": plugin()["scripts"], "devDependencies": {"joiner": "^1"}}
    folder = write_files(
        {
            "package.json": root,
            **({"pnpm-workspace.yaml": "packages: [packages/*]"} if manager.name == "pnpm" else {}),
            "packages/words/package.json": words,
            "packages/words/source.js": "// of the sibling\n",
            "packages/a/package.json": plugin(
                dependencies={"words": own}, devDependencies=development, scripts=scripts
            ),
            "packages/a/source.js": "// its own\n",
            "packages/a/p.yml": "[]",
        }
    )
    before = snapshot(folder)
    package = await pack(folder)
    assert "of the sibling" in output_of(package)
    assert package.manifest["dependencies"] == {"words": "^2.0.0"}
    assert "optionalDependencies" not in package.manifest
    assert list(package.siblings) == ["words"]
    assert "did without @absent/types, absent-too" in package.notes[0]
    assert snapshot(folder) == before


async def test_the_authors_node_modules_is_used_and_left_unchanged(registry, write_files):
    manifest = plugin(scripts={"build": "node node_modules/joiner/cli.js out.js source.js"})
    installed = {"node_modules/joiner/cli.js": COMPILER, "node_modules/.cache/other": ""}
    folder = write_files({"package.json": manifest, "source.js": "// new", "out.js": "// stale", **installed})
    before = snapshot(folder)
    assert "new" in output_of(await pack(folder))
    assert not registry.asked
    assert snapshot(folder) == before


@pytest.mark.turns_red("install.pack")
async def test_a_build_that_fails(write_plugin, red, tmp_path):
    folder = write_plugin({"build.js": "const = 1"}, scripts={"prepack": "node build.js"})
    with pytest.raises(Halt) as caught:
        await pack(folder, tmp_path / "build.log")
    red(caught.value, "SyntaxError", blame="plugin")
    assert "SyntaxError" in (tmp_path / "build.log").read_text(encoding="utf-8")


async def test_a_build_that_cannot_run_never_passes(write_files, commit, red):
    files = {"package.json": scripted(build="no-such-compiler"), "out.js": "// committed", "p.yml": "[]"}
    folder = write_files(files)
    with pytest.raises(Unavailable, match="needs the program no-such-compiler"):
        await pack(folder)
    commit(folder)
    result = install.files_packed(package := await pack(folder), contents.references(package, {}))
    red(result, "needs the program no-such-compiler", verdict="inconclusive", blame="environment")
    assert (output_of(package), result.symptom) == ("// committed", "contained")
    write_files({"out.js": "// of some earlier build"})
    with pytest.raises(Unavailable, match="needs the program no-such-compiler"):
        await pack(folder)


async def test_old_output_does_not_stand_in_for_a_build(write_files):
    old = {"out.js": "// old", ".gitignore": "out.js", "p.yml": "[]", "joiner.js": COMPILER, "source.js": "// new"}
    folder = write_files(old | {"package.json": scripted(build="node source.js")})
    with pytest.raises(Unavailable, match=r"the build did not write out\.js"):
        await pack(folder)
    write_files({"package.json": scripted(prepublishOnly="node joiner.js out.js source.js")})
    assert "new" in output_of(await pack(folder))


@each_manager(NPM)
async def test_its_own_scripts_run_once_whatever_the_settings(manager, write_files, monkeypatch):
    """It has no dependency and an empty lock file, and `files` has a spelling that Yarn 1 does not know."""
    monkeypatch.setenv("npm_config_ignore_scripts", "true")
    scripts = {"build": "node note.cjs build", "prepare": "npm run build", "prepack": "node note.cjs prepack"}
    files = {
        "package.json": scripted(**scripts) | using(manager) | {"files": ["./out.js", "./p.yml"]},
        "note.cjs": "require('node:fs').appendFileSync('out.js', `${process.argv[2]} `)",
        ".npmrc": "ignore-scripts=true",
        "p.yml": "[]",
    }
    package = await pack(write_files(files | ({"yarn.lock": ""} if manager.name == "yarn" else {})))
    assert output_of(package) == "prepack build "
    assert "p.yml" in package.files


@each_manager()
async def test_a_raised_range_gets_the_new_release(manager, compiler, registry, write_files):
    registry({"name": (name := f"words-{os.urandom(4).hex()}")}, {"a.js": "// first"})
    build = {"build": "node build.cjs"}
    script = (
        f"const fs = require('node:fs'); fs.writeFileSync('out.js', fs.readFileSync(require.resolve('{name}/a.js')))"
    )
    for version, text in (("1.0.0", "// first"), ("2.0.0", "// second")):
        registry({"name": name, "version": version}, {"a.js": text})
        manifest = plugin(scripts=build, devDependencies={name: f"^{version}"}) | using(manager)
        assert output_of(await pack(write_files({"package.json": manifest, "build.cjs": script, "p.yml": ""}))) == text


@pytest.fixture
async def pnpm_10():
    await Manager("pnpm", "10").fetch()


@pytest.mark.thorough
async def test_a_repository_of_pnpm_10_keeps_its_settings(pnpm_10, compiler, registry, write_files):
    registry({"name": "tools", "dependencies": {"joiner": "^1"}}, {})
    build = {"build": "node node_modules/joiner/cli.js out.js p.yml"}
    files = {"pnpm-lock.yaml": "lockfileVersion: '9.0'", ".npmrc": "shamefully-hoist=true", "p.yml": "[]"}
    manifest = plugin(scripts=build, devDependencies={"tools": "^1"})
    assert "[]" in output_of(await pack(write_files(files | {"package.json": manifest})))


@pytest.mark.parametrize("declared_by", ["plugin", "bundler"])
async def test_an_optional_dependency_that_was_skipped_is_not_the_plugins_fault(
    compiler, registry, write_files, declared_by
):
    optional = {"optionalDependencies": {"native-part": "^1"}}
    registry(bundler := {"name": "bundler"} | (optional if declared_by == "bundler" else {}), {})
    manifest = plugin(scripts={"build": "node -r native-part p.yml"}, devDependencies={"bundler": "^1"})
    manifest |= optional if declared_by == "plugin" else {}
    with pytest.raises(Unavailable, match="the build needs native-part"):
        await pack(write_files({"package.json": manifest, "node_modules/bundler/package.json": bundler}))


@pytest.mark.parametrize(("sibling", "spec"), [({"private": True}, "*"), ({}, "file:../words")])
async def test_a_sibling_that_users_cannot_get(write_files, red, sibling, spec):
    members = {
        "a/package.json": plugin(dependencies={"words": spec}),
        "words/package.json": {"name": "words"} | sibling,
    }
    with pytest.raises(Halt) as caught:
        await pack(write_files({"package.json": {"workspaces": ["*"]}, **members}))
    red(caught.value, "it depends on words of its workspace", blame="plugin")


@pytest.mark.parametrize(
    ("files", "manifest", "chosen"),
    [
        ({}, {}, "npm"),
        ({"package-lock.json": ""}, {"packageManager": "pnpm@9.1.0+sha512.00"}, "pnpm 9.1.0"),
        ({"pnpm-lock.yaml": "lockfileVersion: '6.0'"}, {}, "pnpm 8"),
        ({"pnpm-lock.yaml": "lockfileVersion: '9.0'"}, {"pnpm": {"overrides": {}}}, "pnpm 10"),
        ({"pnpm-lock.yaml": "", "bun.lock": ""}, {"scripts": {"build": "bun build"}}, "bun 1"),
        ({}, {"devEngines": {"packageManager": {"name": "pnpm", "version": "^11.2.0"}}}, "pnpm 11.2.0"),
        ({}, {"devEngines": {"packageManager": {"name": "pnpm", "version": ">=10"}}}, str(PNPM)),
        ({}, {"devEngines": {"packageManager": {"name": "pnpm", "version": ">= 8.6.0 <11"}}}, "pnpm 10"),
        ({"bun.lock": ""}, {"devEngines": {"packageManager": [{"name": "yarn"}, {"name": "bun"}]}}, "bun 1"),
        ({"pnpm-lock.yaml": "lockfileVersion: '9.0'"}, {"engines": {"pnpm": "8.x || 9.x"}}, "pnpm 9"),
        ({"pnpm-lock.yaml": "lockfileVersion: '9.0'", ".npmrc": "\ufeffshamefully-hoist = true"}, {}, "pnpm 10"),
        ({"pnpm-lock.yaml": "lockfileVersion: '9.0'", ".npmrc": "registry=a\n@a:registry=b"}, {}, str(PNPM)),
        ({"yarn.lock": "# yarn lockfile v1"}, {}, "yarn 1"),
        ({"yarn.lock": "__metadata:"}, {}, "yarn 4"),
        ({}, {"scripts": {"prepack": "tsc && yarn bundle"}}, "yarn 1"),
    ],
)
def test_the_repositorys_own_manager_is_chosen(write_files, files, manifest, chosen):
    assert str(manager_of(write_files(files), manifest)) == chosen


async def test_a_build_that_lacks_a_package_is_tried_once_more_without_the_lock(compiler, write_files):
    manifest = plugin(devDependencies={"joiner": "^1", "absent": "^1"}, scripts={"build": "node -r absent source.js"})
    folder = write_files({"package.json": manifest, "source.js": "", "p.yml": "[]", "package-lock.json": {}})
    async with asyncio.timeout(300):
        with pytest.raises(Unavailable, match="absent"):
            await pack(folder)


async def test_npm_builds_on_a_recent_node_whatever_the_users_is(write_files):
    build = "require('node:fs').writeFileSync('out.js', `// ${process.versions.node}`)"
    manifest = plugin(scripts={"build": "node build.cjs"}, devDependencies={})
    package = await pack(write_files({"package.json": manifest, "build.cjs": build, "p.yml": "[]"}))
    assert tuple(map(int, output_of(package).removeprefix("// ").split("."))) >= RECENT_NODE
