"""Copy the packages of a user's profile. The copy has no link of any kind, so no write to it can reach the original."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from harness.drivers.homes.dummies import dummy_of
from harness.drivers.homes.plugins import find_package, packages_in
from harness.drivers.homes.profile import UserProfile
from harness.drivers.packages.manifest import read_any_manifest
from harness.evidence.package import HOST_SCOPE, RUNTIME_FIELDS, section
from harness.system.folders import unlimited

MODULES = "node_modules"
# What a plugin's folder may hold besides its code, above all if it is linked from where its author works.
PRIVATE = re.compile(
    r"\.env(\..*)?|\.(npmrc|yarnrc(\.yml)?|netrc|git|ssh|dsh)|\.credentials.*|session(\.v\d+)?\.jsonl(\.zstd)?", re.I
)
LARGEST_SEARCHED = 1 << 20
SHORTEST_SEARCHED = 12


def copy_packages(profile: UserProfile, target: Path) -> None:
    """Fill the node_modules of this new profile folder. What is left out of a plugin is noted in it."""
    modules = (profile.place.folder / MODULES).resolve()
    # Any other link at the top leads to the packages of an older host, or to nothing that the profile uses.
    found = {name: modules / name for name in packages_in(modules) if _real(modules / name) == modules / name}
    found |= {plugin.name: plugin.folder for plugin in profile.installed if plugin.folder}
    copier, plugins = _Copier(profile, modules), {plugin.name: plugin for plugin in profile.installed}
    (target / MODULES).mkdir(parents=True)
    for name, folder in found.items():
        copier.left_out = plugins[name].left_out if name in plugins else []
        copier.package(folder, target / MODULES / name, found, plugins[name].code if name in plugins else "")


class _Copier:
    def __init__(self, profile: UserProfile, modules: Path) -> None:
        self.left_out: list[str] = []
        self._modules = modules
        self._homes = profile.place.home.resolve(), profile.place.folder.resolve()
        secrets = (each for each in profile.cleaner.certain if len(each) >= SHORTEST_SEARCHED)
        self._dummies = {each.encode(errors="replace"): dummy_of(each).encode() for each in secrets}

    def package(self, folder: Path, target: Path, visible: Mapping[str, Path], code: str = "") -> None:
        """`visible` are the packages that Node finds from the target. `code` may use development dependencies."""
        is_in_place = folder.is_relative_to(self._modules) and ".pnpm" not in folder.parts
        self._tree(folder, target, (folder,), skips_modules=not is_in_place)
        if is_in_place:
            return
        # Its dependencies lie wherever its package manager has put them.
        manifest = read_any_manifest(folder)
        names = [
            *section(manifest, *RUNTIME_FIELDS),
            *(each for each in section(manifest, "devDependencies") if _imports(code, each)),
        ]
        supplied = [name for name in section(manifest, "peerDependencies") if name.startswith(HOST_SCOPE)]
        found = {name: find_package(folder, name) for name in names if name not in supplied}
        own = {name: each for name, each in found.items() if each and visible.get(name) != each}
        for name, each in own.items():
            self.package(each, target / MODULES / name, {**visible, **own})

    def _tree(self, folder: Path, target: Path, line: tuple[Path, ...], *, skips_modules: bool = False) -> None:
        """`line` holds the real folders from the package's own down to this one."""
        if folder in self._homes:
            return None
        try:
            entries = list(os.scandir(unlimited(folder)))
        except OSError:
            return self.left_out.append(folder.name)
        unlimited(target).mkdir(parents=True, exist_ok=True)
        for entry in (each for each in entries if not (skips_modules and each.name == MODULES)):
            # A junction is no symbolic link, and is always a folder.
            may_be_link = entry.is_symlink() or entry.is_dir()
            real = _real(folder / entry.name) if may_be_link else folder / entry.name
            if PRIVATE.fullmatch(entry.name) or (may_be_link and not self._may_follow(real, line)):
                self.left_out.append(entry.name)
            elif os.path.isdir(unlimited(real)):  # noqa: PTH112
                self._tree(real, target / entry.name, (*line, real))
            elif os.path.isfile(unlimited(real)):  # noqa: PTH113
                self._file(unlimited(real), unlimited(target / entry.name))
        return None

    def _may_follow(self, real: Path, line: tuple[Path, ...]) -> bool:
        if any(each.is_relative_to(real) for each in line) or PRIVATE.fullmatch(real.name):
            return False
        holds_home = any(home.is_relative_to(line[0]) and real.is_relative_to(home) for home in self._homes)
        return real.is_relative_to(self._modules) or (real.is_relative_to(line[0]) and not holds_home)

    def _file(self, file: Path, target: Path) -> None:
        """A plugin may have stored a key of the user's beside its code."""
        try:
            status = file.stat()
            data = file.read_bytes() if self._dummies and status.st_size < LARGEST_SEARCHED else None
            source = None if data is not None else file.open("rb")
        except OSError:
            return self.left_out.append(file.name)
        with target.open("wb") as copy:
            if source:
                with source:
                    shutil.copyfileobj(source, copy)
            elif data:
                for secret, dummy in self._dummies.items():
                    data = data.replace(secret, dummy)
                copy.write(data)
        return target.chmod(status.st_mode & 0o755 | 0o600)


def _real(path: Path) -> Path:
    """Unlike `resolve`, it takes a link that leads to itself."""
    return Path(os.path.realpath(path))


def _imports(code: str, package: str) -> bool:
    return package in code and bool(re.search(rf"""(from|import|require)[ (]*["']{re.escape(package)}["'/]""", code))
