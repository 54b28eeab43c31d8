"""The author's files: which of them a build may read, their digest, and a copy that the build may change."""

import hashlib
import itertools
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from harness.system import cache

# Past this, what lies around a plugin is no repository of plugins, but something like a home folder under git.
MOST_FILES_AROUND = 10_000
MOST_BYTES_AROUND = 200 << 20
# A folder that has all the files of one of these is a run's report, a Python environment or some tool's cache.
FOREIGN_FOLDERS = ({".dsh-e2e-run"}, {"report.json", "report.html", "junit.xml"}, {"pyvenv.cfg"}, {"CACHEDIR.TAG"})
RUN_FOLDER = re.compile(r"\d{8}-\d{6}-[0-9a-f]{4}|latest|\.gitignore")
# Each package manager rewrites one of these in node_modules when it installs.
INSTALL_RECORDS = (".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml", ".")


@dataclass(frozen=True)
class Tree:
    """`files` are relative to `top`."""

    top: Path
    files: list[Path]

    @classmethod
    def of(cls, top: Path) -> Self:
        return cls(top, sorted(_walk(top)))

    @classmethod
    def around(cls, folder: Path) -> Self:
        """With the rest of its git repository, as a build may read ../tsconfig.json or ../shared."""
        top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
        if top != folder:
            files = list(itertools.islice(_walk(top), MOST_FILES_AROUND))
            small = (
                len(files) < MOST_FILES_AROUND
                and sum((top / file).lstat().st_size for file in files) < MOST_BYTES_AROUND
            )
            if small and folder.relative_to(top) / "package.json" in files:
                return cls(top, sorted(files))
        return cls.of(folder)

    def digest(self, *also: object) -> str:
        whole = hashlib.sha256(repr(also).encode())
        for name in self.files:
            file = self.top / name
            whole.update(repr((name.as_posix(), file.lstat().st_mode & stat.S_IXUSR, _link_text(file))).encode())
            if file.is_file():
                with file.open("rb") as content:
                    whole.update(hashlib.file_digest(content, "sha256").digest())
        return whole.hexdigest()[:24]

    def copy_to(self, copy: Path) -> None:
        # Links come last, when what they lead to is there.
        for name in sorted(self.files, key=lambda name: (self.top / name).is_symlink()):
            file, target = self.top / name, copy / name
            target.parent.mkdir(parents=True, exist_ok=True)
            if not file.is_symlink():
                shutil.copy2(file, target)
                target.chmod(target.stat().st_mode | stat.S_IWUSR)
            elif file.exists():
                _link(target, self._as_seen_from(copy, file))

    def lend_modules(self, folder: Path, copy: Path) -> None:
        """Link each installed package of `folder` into the copy. Caches that tools keep beside them stay behind."""
        modules = folder / "node_modules"
        for entry in [*modules.glob("[!@]*"), *modules.glob("@*/*")]:
            if entry.is_dir() and (not entry.name.startswith(".") or entry.name in (".bin", ".pnpm", ".bun")):
                target = copy / entry.relative_to(self.top)
                target.parent.mkdir(parents=True, exist_ok=True)
                _link(target, self._as_seen_from(copy, entry))

    def _as_seen_from(self, copy: Path, path: Path) -> Path:
        """A link to a part of the repository, such as a workspace's package, leads to the copy of that part."""
        real = path.resolve()
        if real.is_relative_to(self.top) and "node_modules" not in (inner := real.relative_to(self.top)).parts:
            return copy / inner
        return real


def install_times(folders: Iterable[Path]) -> list[int]:
    """These change whenever the author installs something."""
    records = (folder / "node_modules" / name for folder in folders for name in INSTALL_RECORDS)
    return [record.stat().st_mtime_ns for record in records if record.exists()]


def _walk(top: Path) -> Iterator[Path]:
    own_cache = cache.cache_dir().resolve()
    for parent, folders, files in os.walk(top):
        here = Path(parent)
        if here != top and (here == own_cache or any(signs <= set(files) for signs in FOREIGN_FOLDERS)):
            folders.clear()
            continue
        skipped = {
            ".git",
            "node_modules",
            *filter(RUN_FOLDER.fullmatch, folders + files if here.name == "reports" else []),
        }
        folders[:] = [name for name in folders if name not in skipped]
        for path in (here / name for name in folders + files if name not in skipped):
            if path.is_symlink() or path.is_file():
                yield path.relative_to(top)


def _link_text(file: Path) -> str:
    return str(file.readlink()) if file.is_symlink() else ""


def _link(link: Path, target: Path) -> None:
    if sys.platform == "win32" and target.is_dir():
        import _winapi

        # Unlike a symbolic link, a junction needs no privilege.
        _winapi.CreateJunction(str(target), str(link))
    else:
        link.symlink_to(target)
