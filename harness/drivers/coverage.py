"""V8 coverage of a plugin's own code. The host and the page each leave their counts in one folder, if that exists."""

import contextlib
import json
import os
from collections.abc import Mapping
from pathlib import Path

import msgspec

from harness.drivers.host import observer
from harness.drivers.host.instance import Instance
from harness.evidence.coverage import CoveredFile
from harness.system import cache, process
from harness.system.errors import Halt, Unavailable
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


class Measured(msgspec.Struct):
    """`entered` counts, for each host and each source file, the functions that ran."""

    files: list[CoveredFile]
    entered: dict[str, dict[str, int]]


async def keep(instance: Instance) -> None:
    """Have a running host write down its counts so far."""
    if instance.running and is_on(instance):
        with contextlib.suppress(Halt):
            await observer.ask(instance, "entered", object)


async def measure(hosts: Mapping[str, Instance], profile: Path, package: str) -> Measured:
    """Map the counts of these hosts to the sources of a package, of which each had a copy of that in `profile`."""
    counts = {name: {"counts": folder(each), "profile": each.home.profile.resolve()} for name, each in hosts.items()}
    order, result = profile.with_name("coverage-order.json"), profile.with_name("coverage.json")
    facts = {"libraries": await install_libraries(), "hosts": counts, "profile": profile.resolve(), "name": package}
    order.write_text(json.dumps(facts, default=str), encoding="utf-8")
    command = [cache.find_program("node"), *map(str, (JS / "coverage.mjs", order, result))]
    done = await process.run(command, env=os.environ, timeout=CONVERT_SECONDS)
    if done.code != 0:
        raise Unavailable("install.node", f"the counts were not mapped: {done.output[-500:]}", "please report this")
    return msgspec.json.decode(result.read_bytes(), type=Measured)
