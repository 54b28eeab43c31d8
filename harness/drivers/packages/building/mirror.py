"""A copy of the author's files that a build may change at will. No link in it leads out of it."""

import asyncio
import contextlib
import hashlib
import os
import shutil
import stat
import sys
from collections import defaultdict
from pathlib import Path

from harness.drivers.packages.building.listing import MODULES, Entry, Listing, children
from harness.drivers.packages.building.tree import Tree
from harness.system import cache, folders
from harness.system.folders import unlimited

# Copying a node_modules of this many files takes long enough to keep the copy for the next build.
LARGE_MODULES = 500
KEPT_MODULES = 4
# Between two batches a run can be stopped, and its other work goes on.
BATCH = 200


class Mirror:
    """What lies outside the repository keeps its place relative to it, so that paths such as ../library hold."""

    def __init__(self, tree: Tree, work: Path) -> None:
        self._tree = tree
        self._root = work / "source"
        near = [path for path in (*tree.files, *tree.installed) if path.anchor == tree.top.anchor]
        self.base = Path(os.path.commonpath(near))
        self._spares: dict[Path, Path] = {}

    def copy_of(self, path: Path) -> Path:
        if path.is_relative_to(self.base):
            return self._root / path.relative_to(self.base)
        return self._root / f".drive-{hashlib.sha256(path.anchor.encode()).hexdigest()[:4]}" / Path(*path.parts[1:])

    def in_authors_terms(self, text: str) -> str:
        """The author knows the files by their place in the repository."""
        base = str(self.base).rstrip(os.sep)
        return text.replace(self._root.as_uri(), self.base.as_uri().rstrip("/")).replace(str(self._root), base)

    async def add(self, listing: Listing) -> None:
        present = await asyncio.to_thread(self._take_spares, listing)
        # Links come last, when what they lead to is there.
        wanted = sorted((each for each in listing.items() if each[0] not in present), key=lambda e: e[1].kind == "link")
        for start in range(0, len(wanted), BATCH):
            await asyncio.to_thread(self._copy, wanted[start : start + BATCH])

    def clear(self) -> None:
        for modules, spare in self._spares.items():
            with contextlib.suppress(OSError):
                # A build may have put a link in the folder's place.
                if modules.resolve() == modules:
                    spare.parent.mkdir(parents=True, exist_ok=True)
                    cache.keep_recent(modules.rename(spare), KEPT_MODULES)
        self._spares.clear()
        folders.remove(self._root)

    def _take_spares(self, listing: Listing) -> set[Path]:
        """Move in the copies that an earlier build of the same modules left, and give what they still hold."""
        groups: dict[tuple[str, ...], Listing] = defaultdict(dict)
        for path, entry in listing.items():
            if MODULES in path.parts:
                groups[path.parts[: path.parts.index(MODULES) + 1]][path] = entry
        present: set[Path] = set()
        for parts, group in groups.items():
            copy = self.copy_of(modules := Path(*parts))
            if len(group) >= LARGE_MODULES and modules in group and not copy.exists():
                name = hashlib.sha256(ascii(sorted((str(path), entry) for path, entry in group.items())).encode())
                self._spares[copy] = spare = cache.downloads_dir() / "modules" / name.hexdigest()[:24]
                with contextlib.suppress(OSError):
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    # Of two runs, only one can move it.
                    spare.rename(copy)
                present |= _keep_unchanged(copy, modules, group)
        return present

    def _copy(self, entries: list[tuple[Path, Entry]]) -> None:
        for path, entry in entries:
            copy = self.copy_of(path)
            unlimited(copy if entry.kind == "folder" else copy.parent).mkdir(parents=True, exist_ok=True)
            if entry.kind == "link":
                self._link(copy, Path(entry.target))
            elif entry.kind == "file":
                # An editor's temporary file may be gone by now.
                with contextlib.suppress(FileNotFoundError):
                    self._copy_file(path, unlimited(copy))

    def _copy_file(self, file: Path, copy: Path) -> None:
        shutil.copy2(unlimited(file), copy)
        if not (mode := copy.stat().st_mode) & stat.S_IWUSR:
            copy.chmod(mode | stat.S_IWUSR)
        # pnpm writes the author's folder into each command's shim.
        if file.parent.name == ".bin" and b"NODE_PATH" in (shim := copy.read_bytes()):
            top = self._tree.top
            copy.write_bytes(shim.replace(os.fsencode(top / MODULES), os.fsencode(self.copy_of(top) / MODULES)))

    def _link(self, link: Path, original: Path) -> None:
        tree, target = self._tree, self.copy_of(original)
        is_copied = original.is_relative_to(tree.top) or original in tree.files or original in tree.installed
        if not is_copied or os.path.lexists(link):
            return
        if sys.platform == "win32" and target.is_dir():
            import _winapi

            # Unlike a symbolic link, a junction needs no privilege.
            _winapi.CreateJunction(str(target), str(link))
        elif sys.platform != "win32" or target.exists():
            link.symlink_to(os.path.relpath(target, link.parent))


def _keep_unchanged(copy: Path, original: Path, listing: Listing) -> set[Path]:
    """Remove what a build has added or changed below `copy`, and give the originals of the rest."""
    kept = set()
    for path, entry in children(copy).items():
        wanted = listing.get(source := original / path.name)
        if wanted and entry.kind != "link" and entry._replace(birth=0) == wanted._replace(birth=0):
            kept |= {source, *(_keep_unchanged(path, source, listing) if entry.kind == "folder" else ())}
        elif entry.kind == "folder":
            folders.remove(path)
        else:
            unlimited(path).unlink()
    return kept
