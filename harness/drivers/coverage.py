"""V8 coverage of a plugin's own code. The host and the page each leave their counts in one folder, if that exists."""

import os
from pathlib import Path

import msgspec

from harness.drivers.host import observer
from harness.drivers.host.instance import Instance
from harness.evidence.coverage import CoveredFile
from harness.system import cache, process
from harness.system.errors import Unavailable
from harness.system.paths import JS

# What Vitest maps V8's counts with.
LIBRARIES = ("ast-v8-to-istanbul@1.1.1", "@bcoe/v8-coverage@1.0.2", "acorn@8.19.2")
CONVERT_SECONDS = 120


def folder(instance: Instance) -> Path:
    return instance.home.root / "coverage"


def switch_on(instance: Instance) -> None:
    """For the hosts that start, and the pages that open, from now on."""
    folder(instance).mkdir(exist_ok=True)


def is_on(instance: Instance) -> bool:
    return folder(instance).is_dir()


async def install_libraries() -> Path:
    return await cache.npm_install(f"coverage/{LIBRARIES[0]}", LIBRARIES)


async def measure(instance: Instance, package: str) -> list[CoveredFile]:
    """Map the counts so far to the sources of a package, which must still be installed."""
    if instance.running:
        await observer.ask(instance, "coverage", type(None))
    installed = (instance.home.profile / "node_modules" / package).resolve()
    result = instance.home.root / "coverage.json"
    paths = (JS / "coverage.mjs", await install_libraries(), folder(instance), installed, result)
    done = await process.run([cache.find_program("node"), *map(str, paths)], env=os.environ, timeout=CONVERT_SECONDS)
    if done.code != 0:
        raise Unavailable("install.node", f"the counts were not mapped: {done.output[-500:]}", "use Node 20 or later")
    return msgspec.json.decode(result.read_bytes(), type=list[CoveredFile])
