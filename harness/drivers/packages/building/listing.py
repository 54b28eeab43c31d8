"""List what is in a folder, without following any link."""

import contextlib
import os
import re
import stat
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from harness.system import cache
from harness.system.folders import unlimited

MODULES = "node_modules"
# A folder that has all the files of one of these is a run's report, a Python environment or some tool's cache.
FOREIGN_FOLDERS = ({".dsh-e2e-run"}, {"report.json", "report.html", "junit.xml"}, {"pyvenv.cfg"}, {"CACHEDIR.TAG"})
RUN_FOLDER = re.compile(r"\d{8}-\d{6}-[0-9a-f]{4}|\.gitignore")
# All else in node_modules that starts with a dot is a tool's cache, or a record that names the author's folders.
HIDDEN_MODULES = {".bin", ".pnpm", ".bun", ".store", ".prisma", ".yarn-state.yml", ".package-map.json"}
JUNCTION = 0xA0000003


class Entry(NamedTuple):
    """`target` is the real path that a link leads to. `birth` tells a file from another of the same size and date."""

    kind: Literal["file", "folder", "link"]
    size: int = 0
    modified: int = 0
    birth: int = 0
    is_program: bool = False
    target: str = ""


Listing = dict[Path, Entry]


def real_path(path: Path) -> Path:
    """Unlike `Path.resolve`, this takes a link that leads to itself."""
    return Path(os.path.realpath(path))


def entry_of(path: Path) -> Entry | None:
    """None for what is gone, and for what cannot be copied, such as a socket."""
    with contextlib.suppress(OSError, ValueError):
        return _entry(path, unlimited(path).lstat())
    return None


def _entry(path: Path, status: os.stat_result) -> Entry | None:
    if stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == JUNCTION:
        return Entry("link", target=str(real_path(path)))
    if stat.S_ISDIR(status.st_mode):
        return Entry("folder")
    if not stat.S_ISREG(status.st_mode):
        return None
    # The ctime of a file from pnpm's store changes whenever another project links it.
    birth = status.st_ino if status.st_nlink > 1 else status.st_ctime_ns
    return Entry("file", status.st_size, status.st_mtime_ns, birth, bool(status.st_mode & stat.S_IXUSR))


def children(folder: Path) -> Listing:
    found = {}
    with contextlib.suppress(OSError), os.scandir(unlimited(folder)) as items:
        for item in items:
            with contextlib.suppress(OSError):
                if entry := _entry(path := folder / item.name, item.stat(follow_symlinks=False)):
                    found[path] = entry
    return found


def walk(top: Path, is_skipped: Callable[[Path], bool]) -> Iterator[tuple[Path, Entry]]:
    """`top` and all below it that a build may read. A folder comes before what is in it."""
    own_cache = cache.cache_dir().resolve()
    pending = [(top, first)] if (first := entry_of(top)) else []
    while pending:
        path, entry = pending.pop()
        inner = children(path) if entry.kind == "folder" else {}
        names = {each.name for each in inner}
        if path == top or not (path == own_cache or any(signs <= names for signs in FOREIGN_FOLDERS)):
            yield path, entry
            pending += [each for each in inner.items() if _is_input(*each) and not is_skipped(each[0])]


def _is_input(path: Path, entry: Entry) -> bool:
    name, folder_name = path.name, path.parent.name
    if folder_name == MODULES:
        return not name.startswith(".") or name in HIDDEN_MODULES
    is_of_a_run = RUN_FOLDER.fullmatch(name) or (name, entry.kind) == ("latest", "link")
    return name != ".git" and not (folder_name == "reports" and is_of_a_run)
