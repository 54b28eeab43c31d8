"""Keep each build by the content of its sources, so that the same sources are never built twice."""

import shutil
import time
from dataclasses import replace
from pathlib import Path

import msgspec

from harness.drivers.packages.building.builder import Builder
from harness.drivers.packages.building.dependencies import BUILD_FIELDS, LOCAL_PATH
from harness.drivers.packages.building.failures import CHECK
from harness.drivers.packages.building.project import Project
from harness.drivers.packages.building.site import Site
from harness.drivers.packages.building.tree import Tree, install_times
from harness.drivers.packages.manifest import read_tarball
from harness.evidence.package import Package, section
from harness.system import cache, scratch
from harness.system.errors import Unavailable

KEPT_BUILDS = 40
# A build that the machine could not do is tried again after this long.
INCOMPLETE_SECONDS = 3600
# Raise it when the same sources would now give another result.
FORMAT = 1


class Record(msgspec.Struct):
    """`files` are those of the built folder. The tarball of the sibling at index N is N.tgz."""

    files: list[str]
    notes: list[str]
    siblings: list[str]
    expires: float | None = None


async def built(folder: Path, log: Path | None) -> Package:
    project, result = Project.at(folder), scratch.new_folder("pack")
    try:
        tree = project.tree()
        installed = [] if project.is_plain else install_times({project.workspace.root, folder})
        entry = f"builds/{tree.digest(FORMAT, folder.relative_to(tree.top).as_posix(), installed)}"
        if _still_holds(kept := cache.cache_dir() / entry):
            shutil.copytree(kept, result, dirs_exist_ok=True)
        else:
            scratch.remove(kept)
            await _build(project, tree, result)
            if not _reads_outside(project, tree):
                await _keep(entry, result)
        cache.keep_recent(kept, KEPT_BUILDS)
    except OSError as error:
        raise Unavailable(CHECK, f"cannot copy {folder}: {error}", "give the tarball instead") from None
    finally:
        if log and (result / "build.log").exists():
            with log.open("ab") as file:
                file.write((result / "build.log").read_bytes())
    record = msgspec.json.decode((result / "record.json").read_bytes(), type=Record)
    package = read_tarball(result / "plugin.tgz", str(folder))
    siblings = {name: result / f"{at}.tgz" for at, name in enumerate(record.siblings)}
    left_out = frozenset(record.files) - package.files
    return replace(package, folder=folder, left_out=left_out, notes=tuple(record.notes), siblings=siblings)


def _still_holds(kept: Path) -> bool:
    try:
        record = msgspec.json.decode((kept / "record.json").read_bytes(), type=Record)
    except (OSError, msgspec.DecodeError):
        return False
    return record.expires is None or time.time() < record.expires


async def _build(project: Project, tree: Tree, result: Path) -> None:
    site = Site(tree, scratch.new_folder("build"), project.manager)
    builder = Builder(project, site)
    try:
        tarballs = await builder.tarballs()
        tarballs.pop(project.folder).replace(result / "plugin.tgz")
        for at, tarball in enumerate(tarballs.values()):
            tarball.replace(result / f"{at}.tgz")
        files = [file.as_posix() for file in Tree.of(site.copy_of(project.folder)).files]
        names = [project.workspace.members[folder]["name"] for folder in tarballs]
        expires = None if builder.complete else time.time() + INCOMPLETE_SECONDS
        (result / "record.json").write_bytes(msgspec.json.encode(Record(files, site.notes, names, expires)))
    finally:
        if site.log.exists():
            site.log.replace(result / "build.log")
        scratch.remove(site.work)


async def _keep(entry: str, result: Path) -> None:
    async def fill(folder: Path) -> None:
        shutil.copytree(result, folder, dirs_exist_ok=True)

    await cache.ensure(entry, fill)


def _reads_outside(project: Project, tree: Tree) -> bool:
    """What a local dependency holds is not in the digest, so its change would go unseen."""
    specs = section(project.manifest, *BUILD_FIELDS).values()
    paths = [(project.folder / local[2]).resolve() for spec in specs if (local := LOCAL_PATH.fullmatch(spec))]
    return any(path.exists() and not path.is_relative_to(tree.top) for path in paths)
