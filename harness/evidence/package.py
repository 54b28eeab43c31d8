"""A plugin as its users receive it."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

Manifest = dict[str, Any]
HOST_SCOPE = "@deepseek-ai/"
RUNTIME_FIELDS = ("dependencies", "optionalDependencies", "peerDependencies")
CLIENT = "./client"
# Those that hold when the host imports a package.
NODE_CONDITIONS = ("node", "node-addons", "module-sync", "import", "default")


@dataclass(frozen=True)
class Package:
    """`files` are those in the tarball.

    If it was packed from a folder, `folder` is the author's, `left_out` are the other files that it had once built,
    `notes` tell where the build differed from the author's, and `siblings` are the tarballs of the packages of
    its workspace that it needs to run. `obstacle` is what kept this machine from building it, if it holds the
    committed files instead.

    If it came from git, `git_scripts` are those that pnpm would run, and `not_in_git` are the files that only our
    build gave it.
    """

    tarball: Path
    manifest: Manifest
    files: frozenset[str]
    folder: Path | None = None
    manifest_has_bom: bool = False
    left_out: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()
    siblings: Mapping[str, Path] = field(default_factory=dict)
    scripts_ran: bool = False
    obstacle: str = ""
    git_scripts: tuple[str, ...] = ()
    not_in_git: tuple[str, ...] = ()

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
        return self.exported(CLIENT)

    @property
    def main_file(self) -> str | None:
        main = self.manifest.get("main")
        return self.exported(".") if _subpaths(self.manifest) else inside(main) if isinstance(main, str) else None

    def exported(self, subpath: str) -> str | None:
        """The file that the host loads for this subpath."""
        return exported_file(self.manifest, subpath)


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
    """Each file that the manifest offers to the host, with the key that names it. A pattern promises no file.

    What only other tools read, such as `types` or a `development` condition, is not among them.
    """
    subpaths, commands = _subpaths(manifest), manifest.get("bin")
    named: list[tuple[Any, str]] = [(exported_file(manifest, name), f'exports["{name}"]') for name in subpaths]
    named += [] if subpaths else [(manifest.get("main"), "main")]
    named += [(commands, "bin"), *((file, f'bin["{name}"]') for name, file in section(manifest, "bin").items())]
    return {inside(path): key for path, key in reversed(named) if isinstance(path, str) and path and "*" not in path}


def _subpaths(manifest: Manifest) -> dict[str, Any]:
    exports = manifest.get("exports")
    if isinstance(exports, dict) and any(key.startswith(".") for key in exports):
        return exports
    return {} if exports is None else {".": exports}


def exported_file(manifest: Manifest, subpath: str) -> str | None:
    target = _subpaths(manifest).get(subpath)
    if subpath == CLIENT:
        # The host reads this one itself, and knows no condition but `default`.
        target = target.get("default") if isinstance(target, dict) else target
        return inside(target) if isinstance(target, str) else None
    pending = [target]
    while pending:
        if isinstance(target := pending.pop(), str):
            return inside(target)
        if isinstance(target, dict):
            pending += reversed([item for condition, item in target.items() if condition in NODE_CONDITIONS])
        elif isinstance(target, list):
            pending += reversed(target)
    return None


def spellings(file: str) -> list[str]:
    """The files that `main` or `require` may mean by this path."""
    return [file, f"{file}.js", f"{file}.json", inside("index.js", file)]
