"""Packing and installing. Nothing here starts a host, and the only registry is one that the test serves."""

import json
import os

import pytest

from harness import Profile
from harness.checks import install
from harness.drivers.packages import contents
from harness.drivers.packages import profile as packages
from harness.drivers.packages.imports import ImportReader
from harness.drivers.packages.pack import pack
from harness.system.errors import Halt, UsageError


async def judge_files(source):
    package = await pack(source)
    sources = contents.read_sources(package)
    return install.files_packed(
        package, contents.references(package, sources), ImportReader(package, sources).at_run_time()
    )


@pytest.mark.turns_red("install.files")
async def test_file_left_out(faulty, red):
    red(
        await judge_files(faulty("file-left-out")),
        "greeting.js is in the folder but not in the package",
        blame="plugin",
    )


async def test_files_that_only_later_use_would_miss(write_plugin, red):
    index = """
        // import './only-in-a-comment.js'
        import './lib/util.js'
        const help = "write import x from './nowhere.js'"
        export const apply = () => [import('./lazy.js'), new URL('./skills/', import.meta.url)]
    """
    left_out = ("lazy.js", "skills/a.md", "data/words.txt", "only-in-a-comment.js", "test/helper.js")
    files = dict.fromkeys(left_out, "") | {"index.js": index, "test/a.js": "import './helper.js'"}
    files["lib/util.js"] = "join(import.meta.dirname, '..', 'data', 'words.txt')"
    dsh = {"bundle": {"patch": ["p.yml", "never-written.yml"]}}
    result = await judge_files(write_plugin(files, dsh=dsh, files=["index.js", "lib", "p.yml", "test/a.js"]))
    named = {line.split()[0] for line in result.message.splitlines()}
    assert named == {"never-written.yml", "lazy.js", "skills", "data/words.txt"}


async def test_all_that_the_manifest_names_must_be_there(write_plugin):
    exports = {".": {"types": "./index.d.ts", "default": "./index.js"}, "./src/*": "./src/*", "./extra": "./extra.js"}
    files = ["index.js", "p.yml", "dist", "README.zh.md"]
    folder = write_plugin({"extra.js": ""}, main="index", bin={"tool": "./cli.js"}, exports=exports, files=files)
    named = {line.split()[0] for line in (await judge_files(folder)).message.splitlines()}
    assert named == {"extra.js", "cli.js", "dist"}


async def test_what_only_other_tools_read_may_be_left_out(write_plugin):
    main = {"development": "./src.ts", "node": {"require": "./src.cjs"}, "import": [{"bun": "./src.ts"}, "./index.js"]}
    exports = {".": main, "./client": {"import": "./src.ts", "default": "./page.js"}, "./types": {"types": "./src.ts"}}
    unread = {"main": "src.cjs", "module": "src.ts", "types": "src.ts"}
    folder = write_plugin({"src.ts": "", "page.js": ""}, exports=exports, files=["*.js", "p.yml"], **unread)
    assert (await judge_files(folder)).ok
    package = await pack(folder)
    assert (package.main_file, package.client_file) == ("index.js", "page.js")


async def test_typescript_that_no_script_builds_is_nobodys_fault(write_plugin, red):
    sources = {"tsconfig.json": "{}", "src/index.ts": "export function apply() {}"}
    manifest = {"main": "lib/index.js", "files": ["lib", "p.yml"], "scripts": {"prettier": "prettier ."}}
    red(await judge_files(write_plugin(sources, **manifest)), "add a `build` script", verdict="inconclusive")
    built = write_plugin(sources | {"lib/main.js": ""}, **manifest)
    red(await judge_files(built), "lib/index.js is not in the package", blame="plugin")


async def test_an_import_that_is_only_a_development_dependency(write_plugin, red):
    index = """
        import 'shipped'; import 'events'; import '@deepseek-ai/dsh-tools'; import './part.js'
        const help = "import 'in-text'"
        try { await import('optional') } catch {}
    """
    files = {"index.js": index, "part.js": "() => import('@late/one/part')", "cli.js": "import 'of-command'"}
    files["test.js"] = "import 'of-test'"
    names = ("shipped", "events", "@deepseek-ai/dsh-tools", "in-text", "optional", "@late/one", "of-command", "of-test")
    folder = write_plugin(files, bin="cli.js", dependencies={"shipped": "1"}, devDependencies=dict.fromkeys(names, "1"))
    result = await judge_files(folder)
    red(result, "only a development dependency", blame="plugin")
    assert sorted(line.split(",")[0] for line in result.message.splitlines()) == [
        "cli.js imports of-command",
        "part.js imports @late/one",
    ]


async def test_what_the_package_names_is_packed_from_any_folder(write_plugin):
    shipped = ["target/release/out.wasm", "lib/reports/latest/index.js"]
    folder = write_plugin(dict.fromkeys([*shipped, "target/CACHEDIR.TAG", "target/debug/big"], ""))
    manifest = json.loads((folder / "package.json").read_bytes()) | {"files": ["target/release/*.wasm", "lib"]}
    (folder / "package.json").write_text(json.dumps(manifest), encoding="utf-8")
    assert (await pack(folder)).files >= set(shipped)


async def test_old_reports_are_never_packed(write_plugin):
    reports = ["reports/20260101-120000-ab12/host.log", "reports/renamed/.dsh-e2e-run", "reports/renamed/host.log"]
    reports += [f"given/{name}" for name in ("report.json", "report.html", "junit.xml", "evidence/host.log")]
    package = await pack(write_plugin(dict.fromkeys([*reports, "reports/monthly.js"], "")))
    assert package.files == {"package.json", "index.js", "p.yml", "reports/monthly.js"}


@pytest.mark.turns_red("install.add", "uninstall.remove")
@pytest.mark.thorough
async def test_what_the_host_refuses(dsh_start, faulty, write_plugin, red):
    dsh = await dsh_start(boot=False)
    marked = write_plugin()
    (marked / "package.json").write_bytes(b"\xef\xbb\xbf" + (marked / "package.json").read_bytes())
    for source, says in ((faulty("old-peer"), '"^0.1.0-rc.8"'), (marked, "byte order mark")):
        with pytest.raises(Halt) as caught:
            await dsh.add_plugin(source)
        red(caught.value, says, blame="plugin")
    with pytest.raises(Halt) as caught:
        await dsh.remove_plugin("never-installed")
    red(caught.value, "never-installed")


async def test_npm_spec_and_its_dependency_come_from_the_users_registry(dsh_start, registry):
    manifest = {"name": "served", "version": "1.0.0", "dsh": {"bundle": {"patch": "p.yml"}}}
    registry(manifest | {"dependencies": {"served-helper": "^1"}}, {"p.yml": "[]"})
    registry({"name": "served-helper", "version": "1.0.0"}, {"index.js": (nonce := f"// {os.urandom(8).hex()}")})
    dsh = await dsh_start(Profile(plugins=["served@1.0.0"]), boot=False)
    assert packages.bundles(dsh.home)[-1] == "served"
    assert (dsh.home.profile / "node_modules/served-helper/index.js").read_text(encoding="utf-8") == nonce
    await dsh.remove_plugin("served")
    assert "served" not in packages.bundles(dsh.home)


async def test_a_name_that_the_registry_lacks_is_bad_input(registry):
    with pytest.raises(UsageError, match="npm finds no such package"):
        await pack("unpublished")


async def test_a_request_that_fails_in_a_rare_way_is_not_the_plugins_fault(
    dsh_start, registry, write_plugin, tmp_path, monkeypatch, red
):
    settings = tmp_path / "npmrc"
    settings.write_text(settings.read_text("utf-8").replace("http:", "https:"), encoding="utf-8")
    monkeypatch.setenv("npm_config_fetch_retries", "0")
    dsh = await dsh_start(boot=False)
    for source in ("served", write_plugin(dependencies={"served-helper": "^1"})):
        with pytest.raises(Halt) as caught:
            await dsh.add_plugin(source)
        red(caught.value, "https:", blame="environment", verdict="inconclusive")


async def test_a_registry_that_refuses_us_is_not_the_plugins_fault(dsh_start, registry, write_plugin, monkeypatch, red):
    monkeypatch.setenv("MY_TOKEN", "an-expired-token")
    dsh = await dsh_start(boot=False)
    for source in ("served", write_plugin(dependencies={"served-helper": "^1"})):
        with pytest.raises(Halt) as caught:
            await dsh.add_plugin(source)
        red(caught.value, "401", blame="environment", verdict="inconclusive")


async def test_a_dependency_that_the_registry_lacks_is_not_the_plugins_fault(dsh_start, registry, write_plugin, red):
    dsh = await dsh_start(boot=False)
    with pytest.raises(Halt) as caught:
        await dsh.add_plugin(write_plugin(dependencies={"@private/helper": "^1"}))
    red(caught.value, "does not serve @private/helper", blame="environment", verdict="inconclusive")


async def test_an_unpublished_sibling_comes_from_the_workspace(dsh_start, registry, write_plugin, write_files):
    sibling = {"name": "words", "version": "1.0.0"}
    root = write_files({"package.json": {"workspaces": ["*"]}, "words/package.json": sibling, "words/local.js": ""})
    dsh = await dsh_start(boot=False)
    await dsh.add_plugin(write_plugin(folder=root / "plugin", dependencies={"words": "^1"}))
    assert (dsh.home.profile / "node_modules/words/local.js").exists()


@pytest.mark.thorough
async def test_each_gate_can_be_lifted(dsh_start, registry, write_plugin, red):
    script = {"postinstall": "node build.js"}
    registry({"name": "native", "scripts": script}, {"build.js": "require('node:fs').writeFileSync('built', '')"})
    package = await pack(write_plugin(dependencies={"native": "^1"}, engines={"dsh": "^0.0.1"}))
    dsh = await dsh_start(boot=False)
    for says in ('allowBuilds: {"native": true}', '"^0.0.1"'):
        with pytest.raises(packages.Gate) as caught:
            await dsh.add_plugin(package)
        red(caught.value, says, blame="plugin")
        await caught.value.lift()
    await dsh.add_plugin(package)
    assert packages.bundles(dsh.home)[-1] == package.name
    assert (dsh.home.profile / "node_modules/native/built").exists()
