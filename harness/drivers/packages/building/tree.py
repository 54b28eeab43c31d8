"""All the files that a build may read, wherever links lead, and their digest."""

import contextlib
import hashlib
import itertools
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from harness.drivers.packages.building.listing import MODULES, Entry, Listing, entry_of, real_path, walk
from harness.drivers.packages.manifest import read_any_manifest
from harness.evidence.package import RUNTIME_FIELDS, section
from harness.system.folders import unlimited

# Past this, what lies around a plugin is no repository of plugins, but something like a home folder under git.
MOST_FILES_AROUND = 10_000
MOST_BYTES_AROUND = 200 << 20
# Past this, a link leads to no library, but to something like a disk of data.
MOST_FILES_LINKED = 30_000
MOST_BYTES_LINKED = 1 << 30


@dataclass
class Tree:
    """`files` are those below `top` and those that they link to. `installed` is what node_modules adds to them.

    `consulted` are read too, but not copied. `too_large` are the places behind links that were left out.
    """

    top: Path
    files: Listing = field(default_factory=dict)
    installed: Listing = field(default_factory=dict)
    consulted: list[Path] = field(default_factory=list)
    too_large: list[Path] = field(default_factory=list)

    @classmethod
    def of(cls, top: Path, shipping: Collection[Path] = (), installing: Collection[Path] = ()) -> Self:
        """A node_modules counts as files only deep inside a `shipping` folder, and not in an `installing` one."""

        def is_installed(path: Path) -> bool:
            return path.name == MODULES and (path.parent in installing or not any(map(path.is_relative_to, shipping)))

        tree = cls(top, dict(walk(top, is_installed)))
        tree._follow(
            [*_targets(tree.files), *(each for folder in shipping for each in _named_files(folder))], tree.files
        )
        return tree

    @classmethod
    def around(cls, folder: Path) -> Self:
        return cls.of(repository_around(folder))

    def add_libraries(self, places: Iterable[Path]) -> None:
        self._follow(list(map(real_path, places)), self.files)

    def add_modules(self, folders: Iterable[Path]) -> None:
        for modules in (real_path(folder) / MODULES for folder in folders):
            for place in dict.fromkeys([modules, real_path(modules)]):
                self.installed |= walk(place, lambda _: False)
        self._follow(_targets(self.installed), self.installed)

    def add_history(self) -> None:
        """A build may put the commit or the last tag into its output."""
        git = _named_by(self.top / ".git", "gitdir:") or self.top / ".git"
        shared = _named_by(git / "commondir") or git
        refs = [file for kind in ("heads", "tags") for file in (shared / "refs" / kind).rglob("*")]
        files = [git / "HEAD", shared / "packed-refs", shared / "reftable" / "tables.list", *sorted(refs)]
        self.consulted += filter(Path.is_file, files)

    def stamps(self) -> Listing:
        """These change with whatever changes the digest."""
        consulted = {file: entry for file in self.consulted if (entry := entry_of(real_path(file)))}
        listed = self.files | self.installed | consulted
        return {path: entry for path, entry in listed.items() if entry.kind != "folder"}

    def digest(self, *also: object) -> str:
        """The author's own files count by their content. Libraries are many, and count by their size and date."""
        whole = hashlib.sha256(repr(also).encode())
        top, consulted = str(self.top), set(self.consulted)
        for path, entry in sorted(self.stamps().items(), key=lambda each: str(each[0])):
            name = str(path).removeprefix(top)
            facts: object = entry._replace(target=entry.target.removeprefix(top))
            if entry.kind == "file" and (path in consulted or (name != str(path) and MODULES not in name)):
                # An editor's temporary file may be gone by now.
                with contextlib.suppress(FileNotFoundError), unlimited(path).open("rb") as content:
                    facts = entry.is_program, hashlib.file_digest(content, "sha256").digest()
            whole.update(ascii((name, facts)).encode())
        return whole.hexdigest()[:24]

    def _has(self, path: Path) -> bool:
        return path in self.files or path in self.installed

    def _follow(self, queue: list[Path], listing: Listing) -> None:
        for place in queue:
            if not (self._has(place) or place in self.too_large or ".git" in place.parts):
                # Of a library's own node_modules, only what it depends on is taken.
                inner = walk(place, lambda path: self._has(path) or path == place / MODULES)  # noqa: B023
                if (found := _within(inner, MOST_FILES_LINKED, MOST_BYTES_LINKED)) is None:
                    self.too_large.append(place)
                    continue
                listing |= found
                queue += [*_targets(found), *(_needs_of(place) if place / "package.json" in found else [])]


def repository_around(folder: Path) -> Path:
    """The top of its git repository, as a build may read ../tsconfig.json or ../shared. Or else the folder itself."""
    top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
    if top != folder:
        found = _within(walk(top, lambda path: path.name == MODULES), MOST_FILES_AROUND, MOST_BYTES_AROUND)
        if found and folder / "package.json" in found:
            return top
    return folder


def _within(entries: Iterator[tuple[Path, Entry]], most_files: int, most_bytes: int) -> Listing | None:
    found = dict(itertools.islice(entries, most_files))
    return found if len(found) < most_files and sum(entry.size for entry in found.values()) < most_bytes else None


def _targets(listing: Listing) -> list[Path]:
    return [Path(entry.target) for entry in listing.values() if entry.kind == "link"]


def _named_files(package: Path) -> Iterator[Path]:
    """A package may ship a file from a folder that is otherwise left out, such as Cargo's `target`."""
    names = read_any_manifest(package).get("files")
    for name in names if isinstance(names, list) else ():
        path = package / str(name).partition("*")[0].lstrip("/")
        if entry_of(path) and real_path(path) == path and MODULES not in path.relative_to(package).parts:
            yield path


def _needs_of(library: Path) -> Iterator[Path]:
    """Its dependencies, where Node finds them. One that is being developed also needs what its sources use."""
    fields, above = list(RUNTIME_FIELDS), [library, *library.parents]
    if MODULES not in library.parts:
        fields.append("devDependencies")
        yield from (file for folder in library.parents for file in folder.glob("tsconfig*.json"))
    for name in section(read_any_manifest(library), *fields):
        places = (folder / MODULES / name for folder in above if ".." not in name)
        if found := next(filter(entry_of, places), None):
            # Each link on the way is needed too, and nothing below a link is listed by that way.
            yield next((each for each in (*found.parents[1::-1], found) if real_path(each) != each), found)


def _named_by(file: Path, label: str = "") -> Path | None:
    """A worktree of git has small files that say where the rest is."""
    with contextlib.suppress(OSError, ValueError):
        return file.parent / file.read_text(encoding="utf-8").removeprefix(label).strip()
    return None
