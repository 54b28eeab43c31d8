"""Fresh clones, built by real package managers against a registry that the test serves."""

import asyncio
import os
import tarfile

import pytest

from harness.drivers.packages.building.managers import Manager, manager_of, usual
from harness.drivers.packages.node import RECENT_NODE
from harness.drivers.packages.pack import find_plugins, pack
from harness.system.errors import Halt, Unavailable, UsageError

# It joins its sources into one file, and adds what shows that this very run has built it.
COMPILER = """#!/usr/bin/env node
const fs = require('node:fs')
const [output, ...sources] = process.argv.slice(2)
fs.mkdirSync('node_modules/.cache', { recursive: true })
fs.writeFileSync('node_modules/.cache/trace', '')
fs.writeFileSync(output, sources.map((file) => fs.readFileSync(file, 'utf8')).join('') + `// ${Math.random()}`)
"""
COMPILER_MANIFEST = {"name": "joiner", "bin": {"joiner": "cli.js"}}
MANAGERS = [usual("npm"), usual("pnpm"), usual("yarn"), Manager("yarn", "4"), usual("bun")]


def plugin(**changes):
    """Its description is new each time, so that no earlier test's build is recalled."""
    return {
        "name": "dsh-built",
        "version": "1.0.0",
        "description": os.urandom(8).hex(),
        "main": "out.js",
        "files": ["out.js", "p.yml"],
        "scripts": {"build": "joiner out.js source.js"},
        "devDependencies": {"joiner": "^1"},
        "dsh": {"bundle": {"patch": "p.yml"}},
    } | changes


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def output_of(package):
    with tarfile.open(package.tarball) as archive:
        return archive.extractfile("package/out.js").read().decode()


@pytest.fixture
async def manager(request):
    await request.param.fetch()
    return request.param


@pytest.fixture
def compiler(registry):
    registry(COMPILER_MANIFEST, {"cli.js": COMPILER})
    registry.is_open = True


@pytest.mark.parametrize(
    "manager",
    [pytest.param(each, id=str(each), marks=[pytest.mark.thorough] * ("npm" not in each.name)) for each in MANAGERS],
    indirect=True,
)
async def test_a_workspace_is_built_without_what_the_registry_lacks(manager, compiler, write_files):
    own = "workspace:^" if manager.name == "pnpm" or manager.is_berry or manager.name == "bun" else "^2.0.0"
    root = {"private": True, "workspaces": ["packages/*"], "devDependencies": {"joiner": "^1"}}
    root |= {"packageManager": f"{manager.name}@{manager.version}"} if manager.version else {}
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


async def test_the_same_sources_are_built_once(compiler, registry, write_files, tmp_path):
    folder = write_files({"package.json": plugin(), "source.js": "// first", "p.yml": "[]"})
    first = output_of(await pack(folder))
    registry.asked.clear()
    write_files({"reports/20260101-120000-ab12/report.json": "{}"})
    assert output_of(await pack(folder, tmp_path / "build.log")) == first
    assert "npm run build" in (tmp_path / "build.log").read_text(encoding="utf-8")
    assert not registry.asked
    write_files({"source.js": "// other"})
    assert "other" in output_of(await pack(folder))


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


async def test_only_committed_output_stands_in_for_a_build_that_cannot_run(write_files, red):
    manifest = plugin(scripts={"build": "no-such-compiler"}, devDependencies={})
    folder = write_files({"package.json": manifest, "out.js": "// committed", "p.yml": "[{name: dsh-built}]"})
    package = await pack(folder)
    assert output_of(package) == "// committed"
    assert "it was not built" in package.notes[0]
    for change in ({".gitignore": "out.js"}, {".gitignore": "", "out.js": "import './generated.js'"}):
        write_files(change)
        with pytest.raises(Halt) as caught:
            await pack(folder)
        red(caught.value, "needs the program no-such-compiler", blame="environment", verdict="inconclusive")


@pytest.mark.parametrize(("sibling", "spec"), [({"private": True}, "*"), ({}, "file:../words")])
async def test_a_sibling_that_users_cannot_get(write_files, red, sibling, spec):
    members = {
        "a/package.json": plugin(dependencies={"words": spec}),
        "words/package.json": {"name": "words"} | sibling,
    }
    with pytest.raises(Halt) as caught:
        await pack(write_files({"package.json": {"workspaces": ["*"]}, **members}))
    red(caught.value, "it depends on words of its workspace", blame="plugin")


async def test_a_git_url_gives_each_plugin_at_its_commit(write_files, commit):
    manifest = plugin(scripts={"build": "git rev-parse --verify HEAD && node ../../joiner.js out.js ../../shared.js"})
    del manifest["devDependencies"]
    files = {"joiner.js": COMPILER, "shared.js": "// committed"}
    folder = write_files(files | {f"plugins/{name}/package.json": manifest | {"name": name} for name in "ab"})
    commit(folder)
    write_files({"shared.js": "// edited"})
    url = f"git+{folder.as_uri()}#main"
    sources = await find_plugins(url)
    assert sources == [f"{url}&path:/plugins/a", f"{url}&path:/plugins/b"]
    package = await pack(sources[1])
    assert package.name == "b"
    assert "committed" in output_of(package)
    assert "add a `prepare` script" in package.notes[0]
    for source, says in (
        (url, "plugins/a, plugins/b"),
        (f"{url}x", "no branch or tag"),
        (f"{url}&path:/..", "no folder"),
    ):
        with pytest.raises(UsageError, match=says):
            await pack(source)


@pytest.mark.parametrize(
    ("files", "manifest", "chosen"),
    [
        ({}, {}, "npm"),
        ({"package-lock.json": ""}, {"packageManager": "pnpm@9.1.0+sha512.00"}, "pnpm 9.1.0"),
        ({"pnpm-lock.yaml": "lockfileVersion: '6.0'"}, {}, "pnpm 8"),
        ({"pnpm-lock.yaml": "lockfileVersion: '9.0'"}, {"pnpm": {"overrides": {}}}, "pnpm 10"),
        ({"pnpm-lock.yaml": "", "bun.lock": ""}, {"scripts": {"build": "bun build"}}, "bun 1"),
        ({}, {"devEngines": {"packageManager": {"name": "pnpm", "version": "^11.2.0"}}}, "pnpm 11.2.0"),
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
