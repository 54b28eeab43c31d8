"""Turn a folder, tarball or npm spec into the tarball that users would install."""

import codecs
import json
import re
import shutil
import tarfile
import zlib
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from harness.drivers.packages.node import NETWORK_FAILURE, NETWORK_REMEDY, npm_env, npm_program
from harness.evidence.package import Package
from harness.system import cache, process, scratch
from harness.system.errors import Halt, Unavailable, UsageError
from harness.system.files import user_path
from harness.system.isolation import isolated_env

LARGEST_MANIFEST = 4 << 20
LARGEST_PACKAGE = 1 << 30
PACK_SCRIPTS = ("prepack", "prepare", "postpack")
PACKAGE_NAME = re.compile(r"(@[\w~-][\w.~-]*/)?[\w~-][\w.~-]*", re.ASCII)
NPM_SPEC = re.compile(rf"{PACKAGE_NAME.pattern}(@[^/\\]+)?|(https?|git(\+\w+)?|github|gitlab|bitbucket):\S+", re.ASCII)
TARBALL_SUFFIXES = (".tgz", ".tar.gz", ".tar")
SOURCES = "Give the plugin's folder, a tarball from `npm pack`, or an npm spec such as name@1.2.0."


def locate(source: str | Path) -> Path | None:
    """The folder or file that is meant, or None for an npm spec."""
    text = str(source)
    path = user_path(text.removeprefix("file:"))
    try:
        if text and path.exists():
            return (path.parent if path.name == "package.json" else path).resolve()
    except OSError as error:
        raise UsageError(f"{text}: {error.strerror}. {SOURCES}") from None
    is_file_name = text.lower().endswith((*TARBALL_SUFFIXES, ".zip")) and "://" not in text
    if isinstance(source, Path) or is_file_name or text.startswith(("-", "~")) or not NPM_SPEC.fullmatch(text):
        raise UsageError(f"{text or 'The plugin'}: no such folder or file. {SOURCES}")
    return None


def examine(source: str | Path) -> None:
    """Refuse bad input as far as that needs no Node."""
    if path := locate(source):
        _ = read_folder(path) if path.is_dir() else read_tarball(path)


async def pack(source: str | Path) -> Package:
    path = locate(source)
    if path is None:
        return read_tarball(await _download(str(source)), str(source))
    if not path.is_dir():
        return read_tarball(path)
    scripts = read_folder(path).get("scripts")
    builds = isinstance(scripts, dict) and any(name in scripts for name in PACK_SCRIPTS)
    return replace(read_tarball(await _pack_folder(path, builds=builds), str(path)), folder=path)


def read_folder(folder: Path) -> dict[str, Any]:
    file = folder / "package.json"
    if not file.is_file():
        inner = ", ".join(sorted(path.parent.name for path in folder.glob("*/package.json"))[:5])
        raise UsageError(f"{folder}: no package.json here. {f'Did you mean one of: {inner}?' if inner else SOURCES}")
    try:
        with file.open("rb") as opened:
            return _parse_manifest(opened.read(LARGEST_MANIFEST + 1), str(file))
    except OSError as error:
        raise UsageError(f"{file}: cannot read it: {error.strerror}.") from None


def read_tarball(tarball: Path, shown: str = "") -> Package:
    shown = shown or str(tarball)
    files, manifest, size = set(), None, 0
    try:
        with tarfile.open(tarball) as archive:
            for member in archive:
                if (size := size + member.size + tarfile.BLOCKSIZE) > LARGEST_PACKAGE:
                    raise UsageError(f"{shown}: unpacks to more than the limit of {LARGEST_PACKAGE >> 30} GB.")
                # npm drops the top folder, whatever its name.
                name = "/".join(PurePosixPath(member.name).parts[1:])
                if member.isfile():
                    files.add(name)
                    if name == "package.json" and (content := archive.extractfile(member)):
                        manifest = content.read(LARGEST_MANIFEST + 1)
            # The checksum comes after the last member.
            archive.fileobj.read(1 << 20)
    except (tarfile.TarError, OSError, EOFError, zlib.error) as error:
        cause = str(error).splitlines()[0].rstrip(":")
        raise UsageError(f"{shown}: a broken tarball, or none at all ({cause}). {SOURCES}") from None
    if manifest is None:
        raise UsageError(f"{shown}: the tarball has no package/package.json. Make it with `npm pack`.")
    parsed = _parse_manifest(manifest, f"{shown}: package.json")
    return Package(tarball, parsed, frozenset(files), manifest_has_bom=manifest.startswith(codecs.BOM_UTF8))


def _parse_manifest(source: bytes, place: str) -> dict[str, Any]:
    if len(source) > LARGEST_MANIFEST:
        raise UsageError(f"{place}: larger than the limit of {LARGEST_MANIFEST >> 20} MB.")
    try:
        manifest = json.loads(source.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise UsageError(f"{place}: not UTF-8 text. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise UsageError(f"{place}:{error.lineno}: not valid JSON: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise UsageError(f"{place}: nested too deeply, or a number in it is too long.") from None
    if not isinstance(manifest, dict):
        raise UsageError(f"{place}: it must hold a JSON object.")
    patch: Any = manifest
    for key in ("dsh", "bundle", "patch"):
        patch = patch.get(key) if isinstance(patch, dict) else None
    if not all(isinstance(file, str) for file in (patch if isinstance(patch, list) else [patch])):
        remedy = 'Add "dsh": {"bundle": {"patch": "./cordis.patch.yml"}}'
        raise UsageError(f"{place}: not a DSH bundle: dsh.bundle.patch names no file. {remedy}.")
    if not (isinstance(manifest.get("name"), str) and PACKAGE_NAME.fullmatch(manifest["name"])):
        raise UsageError(f'{place}: "name" must be an npm package name, such as "dsh-notes".')
    if not (isinstance(manifest.get("version"), str) and manifest["version"]):
        raise UsageError(f'{place}: npm packs nothing without a "version", such as "1.0.0".')
    return manifest


async def _pack_folder(folder: Path, *, builds: bool) -> Path:
    work = scratch.new_folder("pack")
    if builds:
        # Its scripts write beside their sources.
        try:
            folder = shutil.copytree(folder, work / "source", symlinks=True, ignore=_not_source(work))
        except OSError as error:
            raise Unavailable("install.pack", f"cannot copy {folder}: {error}", "give the tarball instead") from None
    done = await _npm_pack(work, folder, "--workspaces=false")
    if builds:
        scratch.remove(folder)
    if done.code == 0 and (tarball := next(work.glob("*.tgz"), None)):
        return tarball
    hint = "\nIts scripts ran on a copy of the folder. If they need more than that, check the tarball from `npm pack`."
    raise Halt("install.pack", f"npm pack failed:\n{_account(done)}{hint * builds}", blame="plugin")


def _not_source(work: Path) -> Any:
    """The cache, and so the copy itself, may lie inside the folder."""
    skipped = {cache.cache_dir().resolve(), work}
    return lambda parent, names: [name for name in names if name == ".git" or Path(parent, name) in skipped]


async def _download(spec: str) -> Path:
    work = scratch.new_folder("pack")
    done = await _npm_pack(work, work, "--", spec)
    if done.code == 0 and (tarball := next(work.glob("*.tgz"), None)):
        return tarball
    if done.code is None or NETWORK_FAILURE.search(done.output):
        raise Unavailable("install.pack", f"npm could not download {spec}:\n{_account(done)}", NETWORK_REMEDY)
    raise UsageError(f"{spec}: no such folder or file, and npm finds no such package. {SOURCES}\n{_account(done)}")


async def _npm_pack(work: Path, cwd: Path, *arguments: str) -> process.Finished:
    env = isolated_env(work / "user", work / "tmp") | await npm_env()
    env |= {"DSH_HOME": str(work / "dsh"), "GIT_CEILING_DIRECTORIES": str(work)}
    command = [await npm_program(), "pack", "--loglevel=error", f"--pack-destination={work}", *arguments]
    return await process.run(command, env=env, cwd=cwd, timeout=cache.INSTALL_SECONDS)


def _account(done: process.Finished) -> str:
    lines = [line for line in done.output.splitlines() if line.strip() and "complete log of this run" not in line]
    return "\n".join([*lines[-20:], *(["It ran out of time."] if done.code is None else [])])
