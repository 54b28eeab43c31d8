"""Put plugin packages into a home's profile, and take them out."""

import json
import shutil
import tempfile
from pathlib import Path

from harness.drivers.host.home import Home, write_files
from harness.drivers.host.instance import Instance
from harness.drivers.packages.node import NETWORK_FAILURE, NETWORK_REMEDY, pnpm_env
from harness.drivers.packages.pack import pack
from harness.drivers.packages.reuse import KeptInstall
from harness.evidence.package import Package
from harness.system import paths, process, scratch
from harness.system.errors import Halt, Unavailable

# The host's own checks of a package, and dependencies that no registry has.
PLUGIN_FAULTS = (
    "installation rejected",
    "ERR_PNPM_FETCH_404",
    "ERR_PNPM_NO_MATCHING_VERSION",
    "ERR_PNPM_WORKSPACE_PKG",
)
BOM_HINT = "Its package.json starts with a byte order mark, which the host cannot read. Save it as UTF-8 without BOM."

_packed: dict[str | Path, Package] = {}


async def packed(source: str | Path) -> Package:
    """A run packs each plugin once."""
    if source not in _packed:
        _packed[source] = await pack(source)
    return _packed[source]


async def provide(instance: Instance, source: str | Path) -> str:
    """Give a new home a plugin, and give its name. The shipped fixtures need no Node."""
    if not (Path(source).is_dir() and Path(source).resolve().is_relative_to(paths.FIXTURES)):
        return await add(instance, await packed(source))
    if not instance.home.profile.exists():
        await instance.command("web", "--dump-config")  # Creates the profile's folder.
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
    package = source if isinstance(source, Package) else await pack(source)
    instance.store.event(f"install {package.name}@{package.version}")
    kept = KeptInstall(instance, package)
    if kept.restore():
        return package.name
    # pnpm reads meaning into a file's name, and reads the file again at each later change of the profile.
    tarball = Path(tempfile.mkdtemp(prefix="package-", dir=instance.home.root), "plugin.tgz")
    shutil.copyfile(package.tarball, tarball)
    done = await _manage(instance, "add", str(tarball))
    if done.code == 0:
        kept.keep()
        return package.name
    message = f"`dsh plugin add` did not install {package.name}@{package.version}:\n{_account(done)}"
    if package.manifest_has_bom:
        raise Halt("install.add", f"{BOM_HINT}\n{message}", blame="plugin")
    if any(sign in done.output for sign in PLUGIN_FAULTS):
        raise Halt("install.add", message, blame="plugin")
    if done.code is None or NETWORK_FAILURE.search(done.output):
        raise Unavailable("install.add", message, NETWORK_REMEDY)
    raise Halt("install.add", message)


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


async def _manage(instance: Instance, *arguments: str) -> process.Finished:
    done = await instance.command("plugin", "--profile", "web", *arguments, env=await pnpm_env())
    with (instance.store.folder / "install.log").open("a", encoding="utf-8") as log:
        log.write(f"$ dsh plugin --profile web {' '.join(arguments)}\n{done.output}\n")
    return done


def _account(done: process.Finished) -> str:
    """The host's verdict if it gave one, or else pnpm's, without progress lines and stack frames."""
    _, mark, verdict = done.output.partition("dsh: installation rejected")
    noise = ("Progress:", "at ", "dsh: plugin command failed", "dsh: restored", "Packages:", "+")
    lines = (mark + verdict or done.output).splitlines()
    # The host repeats its verdict for each row of the package.
    said = dict.fromkeys(line.removeprefix(f"{mark}: ")[:700] for line in lines)
    kept = [line for line in said if line.strip() and not line.strip().startswith(noise)]
    return "\n".join([*kept[-15:], *(["It ran out of time."] if done.code is None else [])])
