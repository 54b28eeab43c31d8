"""Ask a host and its page what their modules export. By themselves, both stop at the first thing that is missing."""

import contextlib
import hashlib
import shutil
from collections.abc import Awaitable, Callable, Collection
from functools import partial
from pathlib import Path

import msgspec

from harness.drivers.host.builds import Build
from harness.drivers.host.home import Home, write_files
from harness.drivers.host.profile import Profile
from harness.drivers.packages.profile import copy_in
from harness.drivers.rig import Rig
from harness.evidence.package import Exports
from harness.system import cache, process, scratch
from harness.system.errors import Halt
from harness.system.paths import JS

NAME = "dsh-e2e-exports"
PAGE_PLUGIN = {
    "package.json": {
        "name": NAME,
        "version": "1.0.0",
        "type": "module",
        "exports": {".": "./index.js", "./client": "./client.js"},
        "dsh": {"bundle": {"patch": "./patch.yml"}, "client": {"platform": "web"}},
    },
    "patch.yml": [{"insert": [{"id": NAME, "name": NAME}]}],
    "index.js": "export function apply() {}",
}
Names = list[str] | None


async def host_exports(rig: Rig, modules: Collection[str]) -> Exports:
    """Here and in `page_exports`, a module of which the host tells nothing is left out."""
    return await _recalled(rig.build, "host", modules, partial(_ask_host, rig))


async def page_exports(rig: Rig, modules: Collection[str]) -> Exports:
    return await _recalled(rig.build, "page", modules, partial(_ask_page, rig))


async def _ask_host(rig: Rig, modules: list[str]) -> Exports:
    """A profile with no bundles resolves the same modules as `web`, and starts in a fraction of the time."""
    home = Home(scratch.new_folder("exports"))
    profile, answer = home.profile.with_name(NAME), home.root / "answer.json"
    # Only a file inside the profile may import the host's packages.
    row = {"id": NAME, "name": "./exports.mjs", "config": {"modules": modules, "answer": str(answer)}}
    manifest = {"private": True, "dsh": {"profile": {"bundles": []}}}
    write_files(profile, {"package.json": manifest, "cordis.patch.yml": [{"insert": [row]}]})
    shutil.copy(JS / "exports" / "exports.mjs", profile)
    try:
        command = [*rig.build.command, "--profile", NAME]
        await process.run(command, env=home.env(rig.build), cwd=home.workspace, timeout=rig.timeouts.boot)
        return msgspec.json.decode(answer.read_bytes(), type=dict[str, Names]) if answer.exists() else {}
    finally:
        scratch.remove(home.root)


async def _ask_page(rig: Rig, modules: list[str]) -> Exports:
    """On a host of its own, as the page of one with the plugin may not load."""
    bare = Rig(rig.build, Profile(), timeouts=rig.timeouts, browser=rig.browser)
    write_files(plugin := bare.home.root / NAME, PAGE_PLUGIN)
    shutil.copy(JS / "exports" / "client.js", plugin)
    try:
        # Whatever keeps this page from loading is found, with its evidence, when the plugin's own page loads.
        with contextlib.suppress(Halt):
            await bare.create_profile()
            copy_in(bare.home, plugin)
            await bare.start()
            page = await bare.page()
            with page.acting("ask for its modules"):
                return msgspec.convert(await page.raw.evaluate("names => exportsOf(names)", modules), dict[str, Names])
        return {}
    finally:
        await bare.close()
        bare.discard()


async def _recalled(
    build: Build, half: str, modules: Collection[str], ask: Callable[[list[str]], Awaitable[Exports]]
) -> Exports:
    """What a tested build exports never changes, so it is asked about each module once."""
    facts = (build.identity, half)
    entries = {name: f"exports/{hashlib.sha256(repr((facts, name)).encode()).hexdigest()[:24]}" for name in modules}
    files = {name: cache.cache_dir() / entry / "names.json" for name, entry in entries.items()}
    known = {name: msgspec.json.decode(file.read_bytes(), type=Names) for name, file in files.items() if file.exists()}
    told = await ask(sorted(entries.keys() - known)) if len(known) < len(entries) else {}
    for name in told if build.tested else ():
        await cache.ensure(entries[name], partial(_write, msgspec.json.encode(told[name])))
    return {**known, **told}


async def _write(names: bytes, folder: Path) -> None:
    (folder / "names.json").write_bytes(names)
