"""Nothing that a build or we do reaches the author's files, or the user's."""

import os
import shutil
import subprocess

import pytest

from harness.drivers.packages.building import mirror, tree
from harness.drivers.packages.node import npm_env
from harness.drivers.packages.pack import pack
from harness.system.cache import cache_dir
from harness.system.errors import Halt, Unavailable
from tests.drivers.packages.samples import NPM, each_manager, output_of, plugin, scripted, snapshot, using

# It puts what it is given into its output, and then changes each of those files, and the folder that it is in.
CARELESS = """const fs = require('node:fs')
const files = process.argv.slice(2)
fs.writeFileSync('out.js', files.map((file) => fs.readFileSync(file, 'utf8')).join(' '))
for (const file of files) {
  fs.appendFileSync(file, ' changed')
  fs.writeFileSync(`${fs.realpathSync(file)}.new`, '')
}
"""


def careless(*files, **changes):
    manifest = scripted(build=f"node careless.cjs {' '.join(files)}") | changes
    return {"plugin/package.json": manifest, "plugin/careless.cjs": CARELESS, "plugin/p.yml": "[]"}


async def test_no_link_leads_a_build_out_of_its_copy(write_files):
    read = ["file", "hard", "folder/a", "folder/further", "own", "node_modules/library/a", "node_modules/installed/a"]
    read += ["node_modules/library/../node_modules/hoisted/a"]
    texts = {name: name for name in ("file", "hard", "folder/a", "further", "plugin/source", "mono/library/a")}
    texts |= {"plugin/node_modules/installed/a": "installed", "mono/node_modules/hoisted/a": "hoisted"}
    library = {"mono/library/package.json": {"dependencies": {"hoisted": "1"}}}
    root = write_files(careless(*read) | texts | library)
    links = {"plugin/file": "../file", "plugin/folder": root / "folder", "folder/further": "../further"}
    links |= {"plugin/own": root / "plugin/source", "plugin/node_modules/library": root / "mono/library"}
    for link, target in (links | {"plugin/loop": "loop", "plugin/nowhere": root / "gone", "folder/up": "."}).items():
        (root / link).symlink_to(target)
    os.link(root / "hard", root / "plugin/hard")
    before = snapshot(root)
    package = await pack(root / "plugin")
    assert output_of(package) == "file hard folder/a further plugin/source mono/library/a installed hoisted"
    assert snapshot(root) == before


async def test_settings_behind_a_link_are_not_rewritten(compiler, write_files):
    files = {
        "plugin/package.json": plugin(),
        "plugin/source.js": "",
        "shared": "registry=https://registry.npmmirror.com",
    }
    root = write_files(files)
    (root / "plugin/.npmrc").symlink_to(root / "shared")
    before = snapshot(root)
    assert "out.js" in (await pack(root / "plugin")).files
    assert snapshot(root) == before


@each_manager(NPM)
async def test_a_library_named_by_its_path_is_copied(manager, compiler, write_files):
    protocol = "file:" if manager.name in ("npm", "bun") else "link:"
    specs = {"near": f"{protocol}../near", "far": f"{protocol}{(write_files({}) / 'far').as_posix()}"}
    files = careless("node_modules/near/a", "node_modules/far/a", devDependencies=specs, **using(manager))
    files |= {"plugin/.yarnrc.yml": "nodeLinker: node-modules"} if manager.is_berry else {}
    for name in specs:
        scripts = {"prepare": "node -e \"fs.writeFileSync('prepared', '')\""}
        files |= {f"{name}/package.json": {"name": name, "version": "1.0.0", "scripts": scripts}, f"{name}/a": name}
    before = snapshot(root := write_files(files))
    package = await pack(root / "plugin")
    assert output_of(package) == "near far"
    assert package.manifest["devDependencies"] == specs
    assert snapshot(root) == before


@each_manager()
async def test_what_the_author_has_installed_is_used_and_kept(manager, compiler, registry, write_files, tmp_path):
    clean = "node -e \"fs.rmSync(fs.realpathSync('node_modules/joiner'), {recursive: true})\""
    manifest = plugin(scripts={"build": "joiner out.js p.yml", "prepack": clean}) | using(manager)
    folder = write_files({"package.json": manifest, "p.yml": "[]", ".yarnrc.yml": "nodeLinker: node-modules"})
    env = await npm_env(*await manager.fetch()) | {"HOME": str(tmp_path), "YARN_ENABLE_IMMUTABLE_INSTALLS": "false"}
    env |= manager.settings_for(registry.url) | {
        "pnpm_config_registry": registry.url,
        "pnpm_config_pm_on_fail": "ignore",
    }
    env |= {"npm_config_manage_package_manager_versions": "false", "npm_config_package_manager_strict": "false"}
    env |= {"SKIP_YARN_COREPACK_CHECK": "1"}
    program = shutil.which(manager.name, path=env["PATH"])
    subprocess.run([program, "install"], cwd=folder, env=os.environ | env, check=True)
    registry.asked.clear()
    before = snapshot(folder)
    package = await pack(folder)
    assert ("[]" in output_of(package), package.notes, registry.asked) == (True, (), [])
    assert snapshot(folder) == before


async def test_a_kept_copy_of_node_modules_is_mended(write_files, monkeypatch, tmp_path):
    monkeypatch.setattr(mirror, "LARGE_MODULES", 1)
    monkeypatch.setenv("DSH_E2E_DOWNLOADS", str(tmp_path / "downloads"))
    root = write_files({f"plugin/node_modules/a/{name}": name for name in ("edited", "untouched")})
    files = []
    for _ in range(2):
        write_files(careless("node_modules/a/edited"))
        assert output_of(await pack(root / "plugin")) == "edited"
        files += [
            (file.stat().st_ino, file.stat().st_ctime_ns) for file in tmp_path.glob("downloads/modules/*/a/untouched")
        ]
    assert files == [files[0]] * 2


async def test_a_build_reaches_neither_the_users_settings_nor_the_repository(
    write_files, commit, tmp_path, monkeypatch
):
    (home := tmp_path / "home").mkdir()
    (home / "npmrc").write_text(f"prefix={home.as_posix()}\ninit-module=${{HOME}}/a.js\n", encoding="utf-8")
    monkeypatch.setenv("npm_config_userconfig", str(home / "npmrc"))
    monkeypatch.setenv("DSH_E2E_CACHE", str(cache_dir()))
    monkeypatch.setenv("HOME", str(home))
    at_home = "node -e \"for (const folder of [os.homedir(), '.']) fs.writeFileSync(folder + '/out.js', '')\""
    steps = ["npm config set fund false", "npm link --offline", "git add .", "git tag v1", "git push origin v1"]
    build = " && ".join([*steps, at_home])
    commit(folder := write_files({"package.json": scripted(build=build), "p.yml": "[]"}))
    before = snapshot(tmp_path)
    assert "out.js" in (await pack(folder)).files
    assert snapshot(tmp_path) == before


async def test_a_link_to_too_much_is_left_out_and_named(write_files, monkeypatch):
    monkeypatch.setattr(tree, "MOST_FILES_LINKED", 2)
    root = write_files(careless("data/a") | {"data/a": "", "data/b": ""})
    (root / "plugin/data").symlink_to(root / "data")
    with pytest.raises(Unavailable, match=r"do without .*data, outside"):
        await pack(root / "plugin")


@pytest.mark.parametrize(
    "reads", ["require('../shared.cjs')", "require('fs').readFileSync(__dirname + '/../shared.cjs')"]
)
async def test_a_file_beside_the_repository_is_missed_and_named(write_files, reads):
    root = write_files({"plugin/package.json": scripted(build="node build.cjs"), "plugin/build.cjs": reads})
    with pytest.raises(Halt) as caught:
        await pack(root / "plugin")
    assert caught.value.blame == "plugin"
    write_files({"shared.cjs": ""})
    with pytest.raises(Unavailable, match=r"do without .*shared\.cjs, outside"):
        await pack(root / "plugin")


async def test_a_node_modules_that_is_shipped_is_packed(write_plugin):
    package = await pack(write_plugin({"lib/node_modules/a/index.js": "", "node_modules/b/index.js": ""}))
    assert {name for name in package.files if "node_modules" in name} == {"lib/node_modules/a/index.js"}
