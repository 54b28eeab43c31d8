"""A host build: how to start it, and what we know about it."""

import functools
import os
import re
import shutil
import tempfile
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import yaml
from packaging.version import InvalidVersion, Version

from harness.drivers.host.releases import (
    install_npm_build,
    install_wheel,
    installed_version,
    latest_version,
    npm_manifest,
    pinned_version,
    require_recent_node,
)
from harness.evidence.records import Defect
from harness.system import cache, process, scratch
from harness.system.errors import UsageError
from harness.system.files import user_path
from harness.system.isolation import isolated_env
from harness.system.paths import JS

REPAIRS = JS / "host" / "repairs"


class Repair(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An entry of repairs.yaml."""

    name: str
    symptom: str
    reason: str
    preload: str = ""
    patch: list[dict[str, Any]] = []


class Facts(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`dead_rows` never activate in this build, whatever is installed."""

    repairs: list[str] = []
    dead_rows: list[str] = []
    defects: dict[str, Defect] = {}


@dataclass(frozen=True)
class Build:
    version: str
    command: tuple[str, ...]
    repairs: tuple[Repair, ...] = ()
    dead_rows: tuple[str, ...] = ()
    defects: dict[str, Defect] = field(default_factory=dict)
    tested: bool = False
    from_npm: bool = False

    @property
    def name(self) -> str:
        """What reports call it. A wheel and an npm build of one version are different programs."""
        return f"{self.version} from npm" if self.from_npm else self.version

    @property
    def identity(self) -> str:
        """What tells it from any other program, and from itself after a change, for the keys of the cache."""
        files = [Path(part).stat() for part in self.command if Path(part).is_file()]
        return repr([self.version, self.command, [(each.st_size, each.st_mtime_ns) for each in files], self.repairs])

    @property
    def registers_presets(self) -> bool:
        """Whether a plugin can add a preset while it runs, as the reference bridge does."""
        return Version(self.version).release >= (0, 2)

    @property
    def can_stand_by(self) -> bool:
        """Whether it is known to read only manifests and patches before its rows run. Older ones link packages then."""
        return self.tested and Version(self.version).release >= (0, 2)

    @property
    def has_older_page(self) -> bool:
        return Version(self.version).release < (0, 2)


@functools.cache
def known_builds() -> dict[str, Facts]:
    data = yaml.safe_load(Path(__file__).with_name("builds.yaml").read_bytes())
    return msgspec.convert(data, dict[str, Facts])


@functools.cache
def known_repairs() -> list[Repair]:
    return msgspec.convert(yaml.safe_load(Path(__file__).with_name("repairs.yaml").read_bytes()), list[Repair])


def repairs_named(names: Collection[str]) -> tuple[Repair, ...]:
    return tuple(repair for repair in known_repairs() if repair.name in names)


async def find_build(spec: str | None = None, *, repairs: bool = True) -> Build:
    """The build that `--dsh` names, or the installed wheel. A release that is missing is installed into the cache."""
    command: tuple[str, ...]
    if spec and spec.strip().lower().startswith("npm:"):
        command = await install_npm_build(spec.strip()[4:].lower().removeprefix("v"))
        await require_recent_node(*command)
        # What is on record holds only for wheels. On too old a Node it may not even tell its version.
        return Build(_as_pip_spells(npm_manifest(command[1])["version"]), command, from_npm=True)
    if version := await wheel_version(spec):
        is_installed = version == installed_version()
        command = (str(await (_installed_executable(version) if is_installed else install_wheel(version))),)
    elif spec and (executable := shutil.which(os.path.normpath(user_path(spec).absolute()))):
        command = (executable,)
        version = await _ask_version(command)
    else:
        choices = "a wheel version such as 0.1.5rc1, latest, npm:VERSION, or the path of a dsh program"
        raise UsageError(f"--dsh {spec}: no such executable. Give {choices}.")
    facts = known_builds().get(version, Facts())
    applied = repairs_named(facts.repairs) if repairs else ()
    return Build(version, command, applied, tuple(facts.dead_rows), facts.defects, version in known_builds())


async def wheel_version(spec: str | None) -> str | None:
    """The wheel that `spec` means, spelled as pip spells it, or None if it means no wheel."""
    if spec is None:
        return installed_version() or pinned_version()
    if spec.strip().lower() == "latest":
        return await latest_version()
    try:
        return str(Version(spec))
    except InvalidVersion:
        return None


async def _installed_executable(version: str) -> Path:
    from deepseek_harness_runtime import bundled_runtime_path  # type: ignore[import-untyped]

    executable: Path = bundled_runtime_path()
    hidden = (Path(tempfile.gettempdir()).resolve(), Path("/tmp"))
    if not any(map(executable.is_relative_to, hidden)):
        return executable

    # `run_code` starts the host's executable inside the sandbox, which hides the temporary folder.
    async def copy(folder: Path) -> None:
        shutil.copytree(executable.parent, folder, dirs_exist_ok=True)

    return await cache.ensure(f"hosts/installed-{version}", copy) / executable.name


async def _ask_version(command: tuple[str, ...]) -> str:
    folder = scratch.new_folder("version")
    env = isolated_env(folder / "user", folder / "tmp") | {"DSH_HOME": os.fspath(folder / "dsh")}
    try:
        done = await process.run([*command, "--version"], env=env, cwd=folder, timeout=30)
    except OSError as error:
        raise UsageError(f"--dsh {command[0]}: cannot start it: {error.strerror}") from error
    found = re.search(r"(?m)^\d+\.\d+\.\d+(-(rc|alpha|beta)\.\d+)?", done.output) if done.code == 0 else None
    if not found:
        raise UsageError(f"--dsh {command[-1]}: it gave no version for --version. Is it DSH?\n{done.output[-500:]}")
    return _as_pip_spells(found[0])


def _as_pip_spells(version: str) -> str:
    """The host writes 0.2.1-rc.2 where its wheel says 0.2.1rc2."""
    return re.sub(r"-(rc|a(?=lpha)|b(?=eta))[a-z]*\.", r"\1", version)
