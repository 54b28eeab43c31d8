"""Turn a folder, git URL, tarball or npm spec into the tarball that users would install."""

import contextlib
import os
import re
from dataclasses import replace
from pathlib import Path

from harness.drivers.packages import contents, git
from harness.drivers.packages.building.failures import last_words
from harness.drivers.packages.building.project import git_scripts
from harness.drivers.packages.building.recall import built
from harness.drivers.packages.manifest import PACKAGE_NAME, read_plugin, read_tarball
from harness.drivers.packages.manifest import SOURCES as SOURCES
from harness.drivers.packages.node import NETWORK_FAILURE, NETWORK_REMEDY, npm_env, npm_program
from harness.drivers.packages.workspace import plugins_in
from harness.evidence.package import Package
from harness.system import cache, process, scratch
from harness.system.errors import Halt, Unavailable, UsageError
from harness.system.files import user_path
from harness.system.isolation import isolated_env

NPM_SPEC = re.compile(rf"{PACKAGE_NAME.pattern}(@[^/\\]+)?|https?:\S+", re.ASCII)
ARCHIVE_SUFFIXES = (".tgz", ".tar.gz", ".tar", ".tar.xz", ".tar.bz2", ".zip")


def locate(source: str | Path) -> Path | None:
    """The folder or file that is meant, or None for a git URL or an npm spec."""
    text = str(source)
    if _repository(source):
        return None
    path = user_path(text.removeprefix("file:"))
    try:
        if text and path.exists():
            return (path.parent if path.name == "package.json" else path).resolve()
    except OSError as error:
        raise UsageError(f"{text}: {error.strerror}. {SOURCES}") from None
    is_file_name = text.lower().endswith(ARCHIVE_SUFFIXES) and "://" not in text
    if isinstance(source, Path) or is_file_name or text.startswith(("-", "~")) or not NPM_SPEC.fullmatch(text):
        raise UsageError(f"{text or 'The plugin'}: no such folder or file. {SOURCES}")
    return None


def examine(source: str | Path) -> None:
    """Refuse bad input as far as that needs no Node."""
    if (path := locate(source)) and path.is_dir():
        for folder in plugins_in(path):
            read_plugin(folder)
    elif path:
        read_tarball(path)


async def find_plugins(source: str | Path) -> list[str]:
    """One source for each plugin in a folder or a git repository. Any other source is one plugin."""
    if repository := _repository(source):
        repository, clone = await _cloned(source, repository)
        found = plugins_in(repository.folder_in(clone), repository.spec)
        return [replace(repository, path=folder.relative_to(clone).as_posix()).spec for folder in found]
    path = locate(source)
    return [str(each) for each in (plugins_in(path) if path and path.is_dir() else [path or source])]


async def pack(source: str | Path, log: Path | None = None) -> Package:
    """What its build printed is added to `log`."""
    if repository := _repository(source):
        repository, clone = await _cloned(source, repository)
        return await _as_pnpm_makes_it(_only_plugin(repository.folder_in(clone), repository.spec), log)
    path = locate(source)
    if path is None:
        return read_tarball(await _download(str(source)), str(source))
    return await built(_only_plugin(path, str(path)), log) if path.is_dir() else read_tarball(path)


def _only_plugin(folder: Path, shown: str) -> Path:
    first, *others = found = plugins_in(folder, shown)
    if others and first != folder:
        names = ", ".join(each.relative_to(folder).as_posix() for each in found)
        raise UsageError(f"{shown} holds {len(found)} plugins, and one is needed here. Name one of: {names}.")
    return first


def _repository(source: str | Path) -> git.Repository | None:
    return git.parse(f"github:{source}" if _is_on_github(source) else str(source))


def _is_on_github(source: str | Path) -> bool:
    """npm and pnpm read `owner/name` so. Where `owner` is a folder, it is a path, if only a mistyped one."""
    if isinstance(source, Path) or not git.ON_GITHUB.fullmatch(source):
        return False
    return not (os.path.lexists(source.partition("/")[0]) or source.lower().endswith(ARCHIVE_SUFFIXES))


async def _cloned(source: str | Path, repository: git.Repository) -> tuple[git.Repository, Path]:
    try:
        repository = await git.with_exact_ref(repository)
        return repository, await git.clone(repository)
    except Unavailable as failure:
        if _is_on_github(source):
            raise UsageError(f"{source}: no such folder or file, and {failure}") from None
        raise


async def _as_pnpm_makes_it(folder: Path, log: Path | None) -> Package:
    """Where that lacks an entry point, the built package takes its place, so that the rest can be checked too."""
    package = await built(folder, log, from_git=True)
    if lacking := [each.file for each in contents.references(package, {}) if not each.in_folder]:
        with contextlib.suppress(Halt):
            whole = await built(folder, log)
            if made := [each.file for each in contents.references(whole, {}) if each.packed and each.file in lacking]:
                package = replace(whole, not_in_git=tuple(made))
    return replace(package, git_scripts=tuple(git_scripts(folder)))


async def _download(spec: str) -> Path:
    work = scratch.new_folder("pack")
    env = isolated_env(work / "user", work / "tmp") | await npm_env()
    # npm 12 fetches no tarball by its URL unless it is told to.
    env["npm_config_allow_remote"] = "all"
    command = [await npm_program(), "pack", "--loglevel=error", "--", spec]
    done = await process.run(command, env=env, cwd=work, timeout=cache.INSTALL_SECONDS)
    if done.code == 0 and (tarball := next(work.glob("*.tgz"), None)):
        return tarball
    if done.code is None or NETWORK_FAILURE.search(done.output):
        raise Unavailable("install.pack", f"npm could not download {spec}:\n{last_words(done)}", NETWORK_REMEDY)
    raise UsageError(f"{spec}: no such folder or file, and npm finds no such package. {SOURCES}\n{last_words(done)}")
