"""Keep each build by all that it read, so that the same sources are never built twice."""

import asyncio
import contextlib
import os
import shutil
import time
from dataclasses import replace
from pathlib import Path

import msgspec

from harness.drivers.packages import contents
from harness.drivers.packages.building.builder import Builder
from harness.drivers.packages.building.failures import CHECK
from harness.drivers.packages.building.lacks import commands_of
from harness.drivers.packages.building.listing import MODULES, entry_of, real_path, walk
from harness.drivers.packages.building.project import Project
from harness.drivers.packages.building.site import Site
from harness.drivers.packages.building.tree import Tree
from harness.drivers.packages.manifest import read_tarball
from harness.drivers.packages.node import npm_env
from harness.drivers.packages.npm_settings import SETTINGS_FILES, keep_logins_secret, settings_files
from harness.evidence.package import Package
from harness.system import cache, scratch
from harness.system.errors import Unavailable, UsageError
from harness.system.redaction import redact_bytes

KEPT_BUILDS = 40
# A build for which no lock file fixed the dependencies is done again after this long.
UNLOCKED_SECONDS = 24 * 3600
# Raise it when the same sources would now give another result.
FORMAT = 2
# Bun and most bundlers load a .env file by themselves.
FILES_WITH_LOGINS = (*SETTINGS_FILES, ".env", ".env.local", ".env.production")


class Record(msgspec.Struct):
    """`files` are those of the built folder. The tarball of the sibling at index N is N.tgz."""

    files: list[str]
    notes: list[str]
    siblings: list[str]
    ran: bool
    obstacle: str
    expires: float | None


async def built(folder: Path, log: Path | None, *, from_git: bool = False) -> Package:
    project, result = Project.at(folder, from_git=from_git), scratch.new_folder("pack")
    try:
        tree = await asyncio.to_thread(project.tree)
        keep_logins_secret([*settings_files(), *(file for file in tree.files if file.name in FILES_WITH_LOGINS)])
        facts = FORMAT, folder.relative_to(tree.top).as_posix(), from_git, await _surroundings(project)
        entry = f"builds/{await asyncio.to_thread(tree.digest, facts)}"
        if not _recall(entry, result):
            await _build(project, tree, result)
            # A file that was saved meanwhile may be in the build, and is not in the key.
            if (
                _is_whole(_package(folder, result))
                and (await asyncio.to_thread(project.tree)).stamps() == tree.stamps()
            ):
                await _keep(entry, result)
        cache.keep_recent(cache.cache_dir() / entry, KEPT_BUILDS)
    except OSError as error:
        raise Unavailable(CHECK, f"cannot copy {folder}: {error}", "give the tarball instead") from None
    finally:
        if log and (result / "build.log").exists():
            with log.open("ab") as file:
                file.write((result / "build.log").read_bytes())
    return _package(folder, result)


async def _surroundings(project: Project) -> object:
    """What a build depends on besides its files: the settings that it is handed, and the programs that it calls."""
    settings = await npm_env()
    path, _ = settings.pop("PATH"), settings.pop("npm_config_userconfig")
    names = ["node", "npm", *(name for each in project.workspace.members.values() for name in commands_of(each))]
    programs = [real_path(Path(found)) for name in dict.fromkeys(names) if (found := shutil.which(name, path=path))]
    stamps = [(os.fspath(each), entry.size, entry.modified) for each in programs if (entry := entry_of(each))]
    return (sorted(settings.items()), stamps) if project.may_build else None


def _package(folder: Path, result: Path) -> Package:
    record = _record(result)
    package = read_tarball(result / "plugin.tgz", str(folder))
    return replace(
        package,
        folder=folder,
        left_out=frozenset(record.files) - package.files,
        notes=tuple(record.notes),
        siblings={name: result / f"{at}.tgz" for at, name in enumerate(record.siblings)},
        scripts_ran=record.ran,
        obstacle=record.obstacle,
    )


def _record(folder: Path) -> Record:
    return msgspec.json.decode((folder / "record.json").read_bytes(), type=Record)


def _is_whole(package: Package) -> bool:
    """A build that could not run, or that wrote nothing, may do better next time."""
    return not package.obstacle and all(each.packed for each in contents.references(package, {}))


def _recall(entry: str, result: Path) -> bool:
    """Another run may remove the entry at any time, and a full disk or a cleaner may have damaged it."""
    kept = cache.cache_dir() / entry
    with contextlib.suppress(OSError, msgspec.DecodeError, UsageError):
        if time.time() < ((record := _record(kept)).expires or float("inf")):
            for name in (
                "plugin.tgz",
                "build.log",
                "record.json",
                *(f"{at}.tgz" for at in range(len(record.siblings))),
            ):
                shutil.copyfile(kept / name, result / name)
            return bool(read_tarball(result / "plugin.tgz"))
    scratch.remove(kept)
    return False


async def _build(project: Project, tree: Tree, result: Path) -> None:
    site = Site(tree, scratch.new_folder("build"))
    builder = Builder(project, site)
    try:
        tarballs = await builder.tarballs()
        tarballs.pop(project.folder).replace(result / "plugin.tgz")
        for at, tarball in enumerate(tarballs.values()):
            tarball.replace(result / f"{at}.tgz")
        copy = site.copy_of(project.folder)
        listing = walk(copy, lambda path: path.name == MODULES and (path.parent / "package.json").exists())
        files = [path.relative_to(copy).as_posix() for path, entry in listing if entry.kind != "folder"]
        names = [project.workspace.members[folder]["name"] for folder in tarballs]
        expires = None if builder.is_repeatable else time.time() + UNLOCKED_SECONDS
        record = Record(files, site.notes, names, builder.ran, builder.obstacle, expires)
        (result / "record.json").write_bytes(msgspec.json.encode(record))
    finally:
        if site.log.exists():
            # The cache outlives this run, and the next may not know these secrets.
            (result / "build.log").write_bytes(redact_bytes(site.log.read_bytes()))
        site.mirror.clear()
        scratch.remove(site.work)


async def _keep(entry: str, result: Path) -> None:
    async def fill(folder: Path) -> None:
        shutil.copytree(result, folder, dirs_exist_ok=True)

    await cache.ensure(entry, fill)
