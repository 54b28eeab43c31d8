"""A plugin as its users receive it."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

Manifest = dict[str, Any]
HOST_SCOPE = "@deepseek-ai/"
RUNTIME_FIELDS = ("dependencies", "optionalDependencies", "peerDependencies")
PACK_SCRIPTS = ("prepack", "prepare", "postpack")
BUILD_SCRIPTS = {"build", *PACK_SCRIPTS}
# Tried in turn while files are still missing. `prepublishOnly` comes last, as it often runs all the tests.
OTHER_BUILDS = re.compile(r"compile|bundle|build[:-](?!.*(watch|dev|docs|site))[\w:-]+|prepublish(Only)?")


@dataclass(frozen=True)
class Package:
    """`files` are those in the tarball.

    If it was packed from a folder, `folder` is the author's, `left_out` are the other files that it had once built,
    `notes` tell where the build differed from the author's, and `siblings` are the tarballs of the packages of
    its workspace that it needs to run.
    """

    tarball: Path
    manifest: Manifest
    files: frozenset[str]
    folder: Path | None = None
    manifest_has_bom: bool = False
    left_out: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()
    siblings: Mapping[str, Path] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return str(self.manifest["name"])

    @property
    def version(self) -> str:
        return str(self.manifest["version"])

    @property
    def patches(self) -> list[str]:
        declared = self.manifest["dsh"]["bundle"]["patch"]
        return [declared] if isinstance(declared, str) else list(declared)

    @property
    def client(self) -> Any:
        """Its declaration of a bundle for the page, or None."""
        return self.manifest["dsh"].get("client")

    @property
    def client_file(self) -> str | None:
        return self.exported("./client")

    @property
    def main_file(self) -> str | None:
        main = self.manifest.get("main")
        return self.exported(".") if "exports" in self.manifest else inside(main) if isinstance(main, str) else None

    def exported(self, subpath: str) -> str | None:
        """The file that an import of this subpath gets."""
        target = self.manifest.get("exports")
        has_subpaths = isinstance(target, dict) and any(key.startswith(".") for key in target)
        target = (target if isinstance(target, dict) and has_subpaths else {".": target}).get(subpath)
        while isinstance(target, dict):
            target = next((target[key] for key in target if key in ("node", "import", "default")), None)
        return inside(target) if isinstance(target, str) else None


@dataclass(frozen=True)
class Reference:
    """A file that the package names. `promised`: the manifest names it, so it is no mere guess from the code."""

    file: str
    named_by: str
    packed: bool
    in_folder: bool
    promised: bool = False


@dataclass(frozen=True)
class Import:
    """`names` are the exports that `file` cannot do without. `optional`: it is prepared for the module's absence."""

    file: str
    specifier: str
    names: tuple[str, ...] = ()
    kind: Literal["static", "require", "lazy"] = "static"
    optional: bool = False


Exports = Mapping[str, Sequence[str] | None]
"""For each module that was looked for in a host, the names that it exports, or None if there is no such module."""


def inside(path: str, folder: str = "") -> str:
    """A path as the tarball lists it."""
    return posixpath.normpath(posixpath.join(folder, path.replace("\\", "/")))


def section(manifest: Manifest, *keys: str) -> dict[str, str]:
    """The entries under these keys, such as "scripts". What is not text counts as absent."""
    tables = [table for key in keys if isinstance(table := manifest.get(key), dict)]
    return {name: value for table in tables for name, value in table.items() if isinstance(value, str)}


def package_of(specifier: str) -> str:
    """The package that an import such as "@scope/name/part" needs."""
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])


def entry_points(manifest: Manifest) -> dict[str, str]:
    """Each file that the manifest offers to others, with the key that names it. A pattern promises no file."""
    keys = ("exports", "main", "module", "bin", "types", "typings")
    named = [each for key in keys for each in _paths(manifest.get(key), key)]
    return {inside(path): key for path, key in reversed(named) if path and "*" not in path}


def _paths(value: object, key: str) -> Iterator[tuple[str, str]]:
    queue = [(value, key)]
    for value, key in queue:
        if isinstance(value, str):
            yield value, key
        elif isinstance(value, dict):
            queue += [(item, f'{key}["{name}"]' if "[" not in key else key) for name, item in value.items()]
        elif isinstance(value, list):
            queue += [(item, key) for item in value[:1]]


def spellings(file: str) -> list[str]:
    """The files that `main` or `require` may mean by this path."""
    return [file, f"{file}.js", f"{file}.json", inside("index.js", file)]
