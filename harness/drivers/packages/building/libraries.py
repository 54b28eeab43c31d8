"""The dependencies that a package names by a path, such as link:../library."""

import contextlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from harness.drivers.packages.building.listing import MODULES, real_path
from harness.drivers.packages.building.mirror import Mirror
from harness.drivers.packages.building.tree import Tree
from harness.drivers.packages.manifest import read_any_manifest, write_manifest
from harness.evidence.package import RUNTIME_FIELDS, Manifest
from harness.system.files import user_path

LOCAL_PATH = re.compile(r"(link:|file:|portal:|(?=\.\.?/|~?/|[A-Za-z]:[\\/]))(?://(?=/))?([^\0]+)")
LOCAL_PATH_IN_YAML = re.compile(r"""\b(?:link|file):[^"'\r\n,}]+""")


class LocalDependency(NamedTuple):
    """`path` is absolute, or relative to the package that names it."""

    protocol: str
    path: Path


def local_dependencies(folder: Path) -> dict[str, LocalDependency]:
    """Those in its manifest and in its pnpm-workspace.yaml, overrides included, by their specs."""
    specs = list(_specs_in(read_any_manifest(folder)))
    with contextlib.suppress(OSError):
        specs += LOCAL_PATH_IN_YAML.findall((folder / "pnpm-workspace.yaml").read_text("utf-8", "replace"))
    found = filter(None, (LOCAL_PATH.fullmatch(spec.strip()) for spec in specs))
    return {each[0]: LocalDependency(each[1], user_path(each[2])) for each in found}


def lead_to_copies(tree: Tree, mirror: Mirror) -> dict[str, str]:
    """Make each such path in the copy name the library's copy, and give the author's spelling of each new one.

    An absolute path would let a package manager link the original, and run its scripts there.
    """
    spellings: dict[str, str] = {}
    for folder in (file.parent for file in tree.files if file.name == "package.json" and MODULES not in file.parts):
        copy, changes = mirror.copy_of(folder), {}
        for spec, local in local_dependencies(folder).items():
            if real_path(copy / local.path) != (library := mirror.copy_of(real_path(folder / local.path))):
                changes[spec] = f"{local.protocol}{library.as_posix()}"
        respell(copy, changes)
        spellings |= {new: spec for spec, new in changes.items()}
    return spellings


def respell(folder: Path, changes: Mapping[str, str]) -> None:
    for spec in changes.keys() & local_dependencies(folder).keys() if changes else ():
        text = json.dumps(read_any_manifest(folder)).replace(json.dumps(spec), json.dumps(changes[spec]))
        if manifest := json.loads(text):
            write_manifest(folder, manifest)
        if (file := folder / "pnpm-workspace.yaml").is_file():
            file.write_bytes(file.read_bytes().replace(spec.encode(errors="replace"), os.fsencode(changes[spec])))


def _specs_in(manifest: Manifest) -> Iterator[str]:
    queue = [manifest.get(key) for key in (*RUNTIME_FIELDS, "devDependencies", "overrides", "resolutions", "pnpm")]
    for value in queue:
        if isinstance(value, dict):
            queue += value.values()
        elif isinstance(value, str):
            yield value
