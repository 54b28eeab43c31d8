"""Put plugin packages into a home's profile, and take them out."""

import asyncio
import json
import re
import shutil
import tempfile
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from harness.drivers.host.home import Home, write_files
from harness.drivers.host.instance import Instance
from harness.drivers.packages.building.failures import FROM_GIT, not_served, unserved
from harness.drivers.packages.manifest import read_manifest, write_manifest
from harness.drivers.packages.node import NETWORK_FAILURE, NETWORK_REMEDY, pnpm_env
from harness.drivers.packages.reuse import KeptInstall
from harness.evidence.package import Package
from harness.evidence.store import Store
from harness.system import paths, process, scratch
from harness.system.errors import Halt, Unavailable, UsageError
from harness.system.redaction import redact

# The host's own checks of a package, and dependencies that no user could install.
PLUGIN_FAULTS = re.compile(
    r"installation rejected|ERR_PNPM_(WORKSPACE_PKG|SPEC_NOT_SUPPORTED|CATALOG_|EXOTIC_SUBDEP|LINKED_PKG_DIR_NOT_FOUND)"
)
EXEMPTION = re.compile(r"run: dsh plugin --profile web (allow-version \S+ --dsh-version \S+ --accept-risk)")
IGNORED_BUILDS = re.compile(r"Ignored build scripts: (.+)")
FAILED_SCRIPT = re.compile(r"(\S+) (?:pre|post)?install: Failed")
BOM_HINT = "Its package.json starts with a byte order mark, which the host cannot read. Save it as UTF-8 without BOM."


@dataclass
class _Packing:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    package: Package | None = None
    failure: Exception | None = None


_packings: dict[str | Path, _Packing] = {}


class Gate(Halt):
    """A refusal that a user can overrule. `lift` does so in this home, and `lifted` says what that means."""

    def __init__(self, message: str, lifted: str, lift: Callable[[], Awaitable[None]]) -> None:
        super().__init__("install.add", message, blame="plugin")
        self.lifted = lifted
        self.lift = lift


async def packed(source: str | Path, evidence: Store | None = None) -> Package:
    """A run packs each plugin once. The build's log goes into the evidence of whoever asks first.

    Those who ask while it is being built share the outcome. After a failure, the next to ask tries again.
    """
    packing = _packings.setdefault(source, _Packing())
    async with packing.lock:
        if packing.failure:
            raise packing.failure
        try:
            packing.package = packing.package or await _pack(source, evidence)
        except (Halt, UsageError) as failure:
            packing.failure = failure
            del _packings[source]
            raise
        return packing.package


async def _pack(source: str | Path, evidence: Store | None) -> Package:
    # The builder is slow to import, and a host without plugins never needs it.
    from harness.drivers.packages.pack import pack

    return await pack(source, evidence.folder / "build.log" if evidence else None)


async def provide(instance: Instance, source: str | Path) -> str:
    """Give a new home a plugin, and give its name. The shipped fixtures need no Node."""
    if not (Path(source).is_dir() and Path(source).resolve().is_relative_to(paths.FIXTURES)):
        return await add(instance, await packed(source, instance.store))
    if not instance.home.profile.exists():
        await instance.create_profile()
    return copy_in(instance.home, Path(source))


def copy_in(home: Home, folder: Path) -> str:
    """Copy a package that has no dependencies, and give its name. Quick, but no proof that it can be installed."""
    package = json.loads((folder / "package.json").read_bytes())
    name: str = package["name"]
    shipped = [path for pattern in package.get("files", ["*"]) for path in folder.glob(pattern)]
    left_out = {path.name for path in folder.iterdir()} - {path.relative_to(folder).parts[0] for path in shipped}
    shutil.copytree(
        folder,
        home.profile / "node_modules" / name,
        ignore=lambda parent, _: left_out - {"package.json"} if Path(parent) == folder else (),
        dirs_exist_ok=True,
    )
    manifest = json.loads((home.profile / "package.json").read_bytes())
    manifest.setdefault("dependencies", {})[name] = f"file:{folder.resolve().as_posix()}"
    manifest["dsh"]["profile"]["bundles"].append(name)
    write_files(home.profile, {"package.json": manifest})
    return name


async def add(instance: Instance, source: str | Path | Package) -> str:
    """Install with the host's own `dsh plugin add`, and give the package's name."""
    package = source if isinstance(source, Package) else await _pack(source, instance.store)
    instance.store.event(f"install {package.name}@{package.version}")
    if package.git_scripts and package.name not in _pnpm_settings(instance).get("allowBuilds", {}):
        raise _refusal_of_git_scripts(instance, package)
    if package.siblings:
        local = {name: f"file:{_kept_in(instance.home, file).as_posix()}" for name, file in package.siblings.items()}
        await _set_for_pnpm(instance, "overrides", local)
    kept = KeptInstall(instance, package)
    if kept.restore():
        return package.name
    done = await _manage(instance, "add", str(_kept_in(instance.home, package.tarball)))
    # A shim that does not start pnpm may exit with 0 all the same.
    if done.code != 0 or not (instance.home.profile / "node_modules" / package.name).exists():
        raise _refusal(instance, package, done)
    kept.keep()
    return package.name


async def allow_builds(instance: Instance, names: Sequence[str]) -> None:
    """Let pnpm run the install scripts of these dependencies."""
    await _set_for_pnpm(instance, "allowBuilds", dict.fromkeys(names, True))


def _kept_in(home: Home, tarball: Path) -> Path:
    """pnpm reads meaning into a file's name, and reads the file again at each later change of the profile."""
    return shutil.copyfile(tarball, Path(tempfile.mkdtemp(prefix="package-", dir=home.root), "plugin.tgz"))


def _refusal_of_git_scripts(instance: Instance, package: Package) -> Gate:
    """The tarball has been built already, so pnpm cannot refuse it as it refuses the git URL."""
    message = (
        f"`dsh plugin add` refuses this git URL (ERR_PNPM_GIT_DEP_PREPARE_NOT_ALLOWED), because pnpm would have to run"
        f" the `{package.git_scripts[0]}` script of {package.name}.\nEach user must first add the key that pnpm prints"
        " under `allowBuilds` in the profile's pnpm-workspace.yaml. Commit the build's output and do without that"
        f" script, or tell your users, and put `allow_builds: {json.dumps([package.name])}` into dsh-e2e.yaml."
    )
    return Gate(message, "its own build allowed", partial(allow_builds, instance, [package.name]))


def _refusal(instance: Instance, package: Package, done: process.Finished) -> Halt:
    message = f"`dsh plugin add` did not install {package.name}@{package.version}:\n{_account(done)}"
    if package.manifest_has_bom:
        return Halt("install.add", f"{BOM_HINT}\n{message}", blame="plugin")
    if exemptions := EXEMPTION.findall(done.output):
        lifted = "its version range widened"
        return Gate(message, lifted, partial(_exempt, instance, exemptions))
    if "ERR_PNPM_IGNORED_BUILDS" in done.output and (ignored := IGNORED_BUILDS.search(done.output)):
        names = list(dict.fromkeys(re.sub(r"(?<=.)@.*", "", each) for each in ignored[1].split(", ")))
        setting = ", ".join(f'"{name}": true' for name in names)
        remedy = (
            f"Each user must first add `allowBuilds: {{{setting}}}` to the profile's pnpm-workspace.yaml. Do without"
            f" these scripts, or tell your users, and put `allow_builds: {json.dumps(names)}` into dsh-e2e.yaml."
        )
        return Gate(
            f"{message}\n{remedy}", "those install scripts allowed", partial(_retry_allowing, instance, package, names)
        )
    if PLUGIN_FAULTS.search(done.output):
        return Halt("install.add", message, blame="plugin")
    if names := not_served(done.output):
        return unserved("install.add", names, message)
    if (script := FAILED_SCRIPT.search(done.output.replace("\\", "/"))) and not script[1].endswith(package.name):
        return Unavailable("install.add", message, "give this machine what the dependency's install script needs")
    if done.code is None or NETWORK_FAILURE.search(done.output) or FROM_GIT.search(done.output):
        return Unavailable("install.add", message, NETWORK_REMEDY)
    return Halt("install.add", message)


async def _retry_allowing(instance: Instance, package: Package, names: Sequence[str]) -> None:
    """pnpm has listed the package all the same, and the host neither checks nor activates one that it knows."""
    manifest = read_manifest(instance.home.profile)
    manifest.get("dependencies", {}).pop(package.name, None)
    write_manifest(instance.home.profile, manifest)
    await allow_builds(instance, names)


async def _exempt(instance: Instance, exemptions: Sequence[str]) -> None:
    for exemption in exemptions:
        if (done := await _manage(instance, *exemption.split())).code != 0:
            raise Halt("install.add", f"`dsh plugin {exemption}` failed:\n{_account(done)}", blame="host")


def _pnpm_settings(instance: Instance) -> dict[str, Any]:
    file = instance.home.profile / "pnpm-workspace.yaml"
    return yaml.safe_load(file.read_bytes()) if file.exists() else {}


async def _set_for_pnpm(instance: Instance, key: str, entries: Mapping[str, object]) -> None:
    if not (file := instance.home.profile / "pnpm-workspace.yaml").exists():
        await instance.create_profile()
    settings = _pnpm_settings(instance)
    write_files(file.parent, {file.name: yaml.safe_dump(settings | {key: {**settings.get(key, {}), **entries}})})


async def remove(instance: Instance, name: str) -> None:
    instance.store.event(f"remove {name}")
    was_copied = name in _copied(instance.home)
    if (done := await _manage(instance, "remove", name)).code != 0:
        raise Halt("uninstall.remove", f"`dsh plugin remove` did not remove {name}:\n{_account(done)}")
    if was_copied:
        # pnpm deletes only what it has installed itself.
        scratch.remove(instance.home.profile / "node_modules" / name)


def _copied(home: Home) -> list[str]:
    manifest = home.profile / "package.json"
    dependencies = json.loads(manifest.read_bytes()).get("dependencies", {}) if manifest.exists() else {}
    return [name for name, spec in dependencies.items() if Path(spec.removeprefix("file:")).is_dir()]


def bundles(home: Home) -> list[str]:
    """The packages whose patches the profile applies, in order."""
    return list(json.loads((home.profile / "package.json").read_bytes())["dsh"]["profile"]["bundles"])


def switch_off(home: Home, names: Collection[str]) -> None:
    """For a host that has not started. They stay installed."""
    manifest = read_manifest(home.profile)
    manifest["dsh"]["profile"]["bundles"] = [name for name in bundles(home) if name not in names]
    write_manifest(home.profile, manifest)


async def _manage(instance: Instance, *arguments: str) -> process.Finished:
    done = await instance.command("plugin", "--profile", "web", *arguments, env=await pnpm_env())
    with (instance.store.folder / "install.log").open("a", encoding="utf-8") as log:
        log.write(f"$ dsh plugin --profile web {' '.join(arguments)}\n{done.output}\n")
    return done


def _account(done: process.Finished) -> str:
    """The host's verdict if it gave one, or else pnpm's, without progress lines and stack frames."""
    _, mark, verdict = (output := redact(done.output)).partition("dsh: installation rejected")
    noise = ("Progress:", "at ", "dsh: plugin command failed", "dsh: restored", "Packages:", "+")
    lines = (mark + verdict or output).splitlines()
    # The host repeats its verdict for each row of the package.
    said = dict.fromkeys(line.removeprefix(f"{mark}: ")[:700] for line in lines)
    kept = [line for line in said if line.strip() and not line.strip().startswith(noise)]
    return "\n".join([*kept[-15:], *(["It ran out of time."] if done.code is None else [])])
