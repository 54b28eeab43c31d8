"""The plugins of a user's profile, as their files show them."""

import contextlib
import functools
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.drivers.homes.host_yaml import read_yaml
from harness.drivers.packages.manifest import PACKAGE_NAME, is_plugin, read_any_manifest
from harness.evidence.package import HOST_SCOPE, RUNTIME_FIELDS, Manifest, section
from harness.system.documents.slips import Mistake
from harness.system.folders import unlimited

CODE_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts")
MOST_CODE = 30 << 20
SECRET_ROLE = re.compile(r"""\.role\(\s*["'`](?:secret|password)""")
SCHEMA_KEY = re.compile(r"""([\w$-]+)["']?\s*:\s*[\w$.]+\s*\.(?:string|array|dict|union|object|number|any)\b""")
# What an author has made once to declare several secrets with.
SCHEMA_NAME = re.compile(r"\b(?:const|let|var|function) +([\w$]+)")
LONGEST_SCHEMA = 1000


@dataclass(eq=False)
class Plugin:
    """`source` is what the profile's manifest says it came from. `folder` is None if it is not installed."""

    name: str
    source: str = ""
    folder: Path | None = None
    is_on: bool = True
    # Its files that the copy lacks, because they may be private.
    left_out: list[str] = field(default_factory=list)

    @functools.cached_property
    def manifest(self) -> Manifest:
        """Empty if it cannot be read."""
        return read_any_manifest(self.folder) if self.folder else {}

    @property
    def version(self) -> str:
        return version if isinstance(version := self.manifest.get("version"), str) else ""

    @property
    def label(self) -> str:
        return f"{self.name} {self.version}".strip()

    @property
    def state(self) -> str:
        if not (self.manifest or self.is_hosts):
            return "damaged" if self.folder else "not installed"
        return "on" if self.is_on else "off"

    @property
    def is_hosts(self) -> bool:
        """Whether it is an optional bundle that comes with the host."""
        return self.name.startswith(HOST_SCOPE) and not self.source and not self.folder

    @property
    def is_from_npm(self) -> bool:
        """A folder, a tarball, a repository and an alias all have a colon or a slash."""
        return bool(self.source) and not re.search(r"[:/\\]|\.t(gz|ar)", self.source)

    @functools.cached_property
    def patch(self) -> list[dict[str, Any]]:
        """Its entries, as far as they can be read. The host says what is wrong with the rest."""
        if not (self.folder and is_plugin(self.manifest)):
            return []
        declared, entries = self.manifest["dsh"]["bundle"]["patch"], []
        for file in declared if isinstance(declared, list) else [declared]:
            with contextlib.suppress(OSError, ValueError, Mistake):
                entries += value if isinstance(value := read_yaml(self.folder / file).value, list) else []
        return [entry for entry in entries if isinstance(entry, dict)]

    @property
    def rows(self) -> set[str]:
        return {str(row.get("id")) for entry in self.patch for row in inserted_by(entry)}

    @property
    def declared_needs(self) -> set[str]:
        return {*section(self.manifest, *RUNTIME_FIELDS), *self.page_needs}

    @property
    def page_needs(self) -> list[str]:
        """The packages without which its part of the page does not start."""
        client = self.manifest["dsh"].get("client") if is_plugin(self.manifest) else None
        names = client.get("inject") if isinstance(client, dict) else None
        return [name for name in names if isinstance(name, str)] if isinstance(names, list) else []

    @functools.cached_property
    def code(self) -> str:
        texts, size = [], 0
        for parent, folders, names in os.walk(unlimited(self.folder)) if self.folder else ():
            folders[:] = [name for name in folders if name != "node_modules" and not name.startswith(".")]
            for file in (Path(parent, name) for name in names if name.endswith(CODE_SUFFIXES)):
                with contextlib.suppress(OSError):
                    if file.is_file() and size + (length := file.stat().st_size) < MOST_CODE:
                        texts.append(file.read_text("utf-8", "replace"))
                        size += length
        return "\n".join(texts)

    @property
    def secret_keys(self) -> set[str]:
        """Those that its schema marks as secret. The host would tell, but only after running every plugin's code."""
        keys = set()
        for role in SECRET_ROLE.finditer(self.code):
            before = self.code[max(0, role.start() - LONGEST_SCHEMA) : role.start()]
            *_, name, declaration = "", *SCHEMA_NAME.split(before)
            if own := SCHEMA_KEY.findall(declaration):
                keys.add(own[-1])
            elif name:
                keys.update(re.findall(rf"""(?<![\w$-])([\w$-]++)["']?\s*:\s*{re.escape(name)}(?![\w$])""", self.code))
        return keys

    def may_provide(self, service: str) -> bool:
        """Code cannot provide what it does not name, but code that is missing may name anything."""
        return not self.code or bool(re.search(rf"""["'`]{re.escape(service)}["'`]""", self.code))


def inserted_by(entry: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The rows that a patch's entry adds, those in groups too."""
    rows = entry.get("insert") or (entry.get("config") if entry.get("group") else None)
    for row in rows if isinstance(rows, list) else ():
        if isinstance(row, dict):
            yield row
            yield from inserted_by(row)


def find_package(start: Path, name: str) -> Path | None:
    """The real folder of a package, as Node finds it from this one."""
    folders = (each / "node_modules" / name for each in (start, *start.parents)) if PACKAGE_NAME.fullmatch(name) else ()
    return next((each.resolve() for each in folders if os.path.isfile(unlimited(each / "package.json"))), None)  # noqa: PTH113


def packages_in(modules: Path) -> list[str]:
    """The names in a node_modules folder, those in scopes too."""
    folder = unlimited(modules)
    found = [*folder.glob("[!.@]*"), *folder.glob("@*/[!.]*")] if folder.is_dir() else []
    return sorted(each.relative_to(folder).as_posix() for each in found)
