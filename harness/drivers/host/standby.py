"""Start a host ahead of need. Most of a boot is the import of its own modules, which needs no plugin's code."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import msgspec

from harness.drivers.host.builds import Build
from harness.drivers.host.home import Home, calling
from harness.drivers.host.instance import Instance
from harness.drivers.host.server import READY_LINE, Host
from harness.evidence.package import HOST_SCOPE, Package
from harness.system import scratch
from harness.system.errors import Halt
from harness.system.paths import JS
from harness.system.process import Process

MARK = "standing-by"
WAITS = "dsh-e2e: standing by"
# Every host has it, before the rows of any plugin.
EARLY_ROW = "timer"
# The host works this out before it waits, and it may read anything.
COMPUTED_SWITCH = re.compile(rb"disabled\W+(js|__jsExpr)\b")
OWN_FOLDERS = re.compile(rb"\b(run|rig|package)-[a-z0-9_]{8}\b")


class Launch(msgspec.Struct, frozen=True):
    """All that a host reads before its first row runs. `folders` are the last two names in the path of its home."""

    build: Build
    observed: bool
    env: dict[str, str]
    files: dict[str, bytes]
    folders: tuple[str, ...]
    starts_elsewhere: bool

    @classmethod
    def of(cls, instance: Instance) -> Self | None:
        """None where we do not know all that it reads."""
        home, build = instance.home, instance.build
        if not build.can_stand_by or instance.debugged or (home.profile / "node_modules" / HOST_SCOPE).exists():
            return None
        try:
            files = {path.relative_to(home.root).as_posix(): path.read_bytes() for path in _read_at_once(home)}
        except (OSError, ValueError, LookupError, TypeError):
            return None
        if any(map(COMPUTED_SWITCH.search, files.values())):
            return None
        elsewhere = home.start_folder != home.workspace
        return cls(build, instance.observed, instance.extra_env, files, home.root.parts[-2:], elsewhere)

    def moved(self, data: bytes, home: Home) -> bytes:
        """With the paths of this home, however they are spelled."""
        for old, new in zip(self.folders, home.root.parts[-2:], strict=True):
            data = data.replace(old.encode(), new.encode())
        return data


def _read_at_once(home: Home) -> Iterator[Path]:
    modules = home.profile / "node_modules"
    loose = [*home.dsh.iterdir(), *home.profile.glob("*"), home.start_folder / ".env"]
    yield from (path for path in loose if path.is_file() and path.name != "pnpm-lock.yaml")
    yield from (*modules.glob("*/package.json"), *modules.glob("@*/*/package.json"))
    if (manifest := home.profile / "package.json").exists():
        for name in json.loads(manifest.read_bytes())["dsh"]["profile"]["bundles"]:
            if not name.startswith(HOST_SCOPE):
                package = Package(
                    modules / name, json.loads((modules / name / "package.json").read_bytes()), frozenset()
                )
                yield from ((modules / name / patch).resolve() for patch in package.patches)


def _facts(instance: Instance) -> object:
    launch = Launch.of(instance)
    files = launch and {name: OWN_FOLDERS.sub(b"", data) for name, data in launch.files.items()}
    return launch and (launch.build, launch.observed, launch.starts_elsewhere, instance.env, files)


class Standby:
    """A host that waits, with nothing of any plugin's code in it."""

    def __init__(self, instance: Instance, process: Process, facts: object) -> None:
        self.process = process
        self._instance = instance
        self._facts = facts
        self._made: dict[Path, bytes] = {}

    @classmethod
    async def start(cls, instance: Instance, like: Launch) -> Self | None:
        """Afterwards the instance is as new, for whoever takes it to fill its home."""
        home = instance.home
        home.start_in(elsewhere=like.starts_elsewhere)
        files = {home.root / name: like.moved(data, home) for name, data in like.files.items()}
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        instance.observed, instance.extra_env = (
            like.observed,
            json.loads(like.moved(json.dumps(like.env).encode(), home)),
        )
        (home.root / MARK).touch()
        order = json.dumps({"folder": str(home.root), "mark": MARK, "line": WAITS})
        hold = calling(JS / "host" / "standby.mjs", f"hold(ctx.get('loader'), {order})")
        facts = _facts(instance)
        self = cls(instance, await instance.launch([{"id": EARLY_ROW, "disabled": hold}]), facts)
        instance.cleanup.push_async_callback(self.process.kill)
        try:
            line = self.process.line_matching(f"{WAITS}|{READY_LINE}")
            said = await Host(self.process).guard(line, "boot.ready", "its imports", instance.timeouts.boot)
        except Halt:
            return None
        self._made = {path: path.read_bytes() for path in _read_at_once(home) if path not in files}
        for path in files:
            path.unlink()
        scratch.remove(home.profile)
        return self if said[0] == WAITS else None

    async def let_go(self) -> Process | None:
        """Give the host, if a new one would have read just the same. If not, it is ended."""
        if self.process.returncode is not None or _facts(self._instance) != self._facts:
            await self.process.kill()
            return None
        for path, data in self._made.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        (self._instance.home.root / MARK).unlink()
        return self.process
