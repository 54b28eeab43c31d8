"""A build is recalled only while all that it read is the same."""

import asyncio
import os

import pytest

from harness.drivers.packages.pack import pack
from harness.drivers.packages.profile import packed
from harness.system import progress
from harness.system.cache import cache_dir
from harness.system.errors import Halt
from tests.drivers.packages.samples import COMPILER, output_of, plugin, scripted

BUILD = "node joiner.cjs out.js source.js"
FILES = {"joiner.cjs": COMPILER, "source.js": "// first", "p.yml": "[]"}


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


@pytest.mark.thorough
async def test_each_thing_that_a_build_reads_counts(write_files, commit, tmp_path, monkeypatch):
    manifest = scripted(build=BUILD, other="own-tool") | {"devDependencies": {"named": "file:../named"}}
    changing = ["linked/a", "named/a", "folder/a", "plugin/node_modules/installed/a", "npmrc", "bin/own-tool"]
    root = write_files({f"plugin/{name}": text for name, text in (FILES | {"package.json": manifest}).items()})
    write_files(dict.fromkeys(changing, "#1") | {"plugin/.gitignore": "node_modules"})
    for link, target in {"node_modules/linked": "linked", "node_modules/named": "named", "folder": "folder"}.items():
        (root / "plugin" / link).symlink_to(root / target)
    (root / "bin/own-tool").chmod(0o755)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{root / 'bin'}")
    monkeypatch.setenv("npm_config_userconfig", str(root / "npmrc"))
    changes = [lambda name=name: write_files({name: "#2"}) for name in changing]
    changes += [lambda: monkeypatch.setenv("npm_config_flavour", "mild"), lambda: commit(root / "plugin")]
    outputs = [output_of(await pack(root / "plugin"))]
    for change in changes:
        assert output_of(await pack(root / "plugin")) == outputs[-1]
        change()
        outputs.append(output_of(await pack(root / "plugin")))
    assert len(set(outputs)) == len(changes) + 1


async def test_a_build_that_wrote_nothing_is_not_kept(write_files, tmp_path):
    """What it depends on here is out of the key's sight."""
    flag = (tmp_path / "flag").as_posix()
    script = f"const fs = require('node:fs'); if (fs.existsSync({flag!r})) fs.writeFileSync('out.js', '')"
    folder = write_files({"package.json": scripted(build="node build.cjs"), "build.cjs": script, "p.yml": "[]"})
    assert "out.js" not in (await pack(folder)).files
    (tmp_path / "flag").touch()
    assert "out.js" in (await pack(folder)).files


async def test_a_build_during_which_a_file_was_saved_is_not_kept(write_files):
    source = (write_files({}) / "source.js").as_posix()
    save = f"require('node:fs').writeFileSync({source!r}, '// saved')"
    folder = write_files(FILES | {"package.json": scripted(build=f"node save.cjs && {BUILD}"), "save.cjs": save})
    first = output_of(await pack(folder))
    write_files(FILES)
    assert output_of(await pack(folder)) != first


async def test_a_damaged_entry_is_built_again(write_files):
    folder = write_files(FILES | {"package.json": scripted(build=BUILD)})
    data = (await pack(folder)).tarball.read_bytes()
    (kept,) = (file for file in cache_dir().glob("builds/*/plugin.tgz") if file.read_bytes() == data)
    kept.write_bytes(data[:50])
    assert "first" in output_of(await pack(folder))


async def test_those_who_ask_at_once_share_one_build(write_files, monkeypatch):
    monkeypatch.setattr(progress, "sink", (told := []).append)
    folder = write_files(FILES | {"package.json": scripted(build="node absent.js")})
    failures = await asyncio.gather(*(packed(folder) for _ in range(3)), return_exceptions=True)
    assert [type(each) for each in failures] == [Halt] * 3
    write_files({"package.json": scripted(build=BUILD)})
    given_up, *others = (asyncio.ensure_future(packed(folder)) for _ in range(3))
    await asyncio.sleep(0)
    given_up.cancel()
    first, second = await asyncio.gather(*others)
    assert first is second
    assert told.count("  running `build` of dsh-built") == 2
    with pytest.raises(asyncio.CancelledError):
        await given_up


async def test_two_names_for_one_plugin_may_be_built_at_once(write_files):
    folder = write_files(FILES | {"package.json": scripted(build=BUILD)})
    packages = await asyncio.gather(packed(folder), packed(str(folder)), packed(folder / "package.json"))
    assert all("first" in output_of(package) for package in packages)
