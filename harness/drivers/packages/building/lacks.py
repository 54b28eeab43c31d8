"""Look at the place of a failed build, for what it lacks that the author's may have."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from harness.drivers.packages.building.listing import MODULES, entry_of, real_path
from harness.drivers.packages.building.site import Site
from harness.drivers.packages.manifest import read_any_manifest
from harness.evidence.package import Manifest, section

COMMAND_START = re.compile(r"(?:^|[&|;])\s*([\w.-]+)", re.MULTILINE)
READS_VARIABLE = re.compile(rb"""(?:\$\{?|\$env:|%|\benv(?:\.|\[["']))([A-Z][A-Z0-9]*_[A-Z0-9_]+)""")
CLIMBING_PATH = re.compile(r"""\.\.[/\\][^\0\s'"`:,()]+""")
MOST_PATHS = 100
SCRIPT_SUFFIXES = {".sh", ".ps1", ".cmd", ".js", ".mjs", ".cjs", ".ts", ".mts", ".json", ""}
LARGEST_SCRIPT = 1 << 20
INSTALLED = ("*", "@*/*", f".pnpm/*/{MODULES}/*", f".pnpm/*/{MODULES}/@*/*")


def commands_of(manifest: Manifest) -> list[str]:
    """The programs with which the commands in its scripts start."""
    return sorted(set(COMMAND_START.findall("\n".join(section(manifest, "scripts").values()))))


def absent_programs(site: Site, folder: Path) -> set[str]:
    """Those that the scripts of this package name, and would not find."""
    copy = site.copy_of(folder)
    own = [str(each / MODULES / ".bin") for each in (copy, *copy.parents)]
    path = os.pathsep.join([*own, site.env["PATH"]])
    return {name for name in commands_of(read_any_manifest(folder)) if not shutil.which(name, path=path)}


def unset_variables(site: Site) -> set[str]:
    """Those that the repository's scripts read, and that a build is not given."""
    names: set[bytes] = set()
    for path, entry in site.tree.files.items():
        if entry.kind == "file" and entry.size < LARGEST_SCRIPT and path.suffix in SCRIPT_SUFFIXES:
            with contextlib.suppress(OSError):
                names.update(READS_VARIABLE.findall(path.read_bytes()))
    return {name.decode() for name in names} - site.env.keys()


def skipped_packages(site: Site, folder: Path) -> set[str]:
    """The optional dependencies of what is installed, such as a bundler's native part, that are not there."""
    installed = list(_installed(site, folder))
    wanted = {name for manifest in installed for name in section(manifest, "optionalDependencies")}
    return wanted - {str(manifest.get("name")) for manifest in installed}


def uncopied_places(site: Site, folder: Path, output: str) -> list[Path]:
    """Those behind a link that were too large, and those outside the repository that the output names."""
    tree = site.tree
    # To the build, what lies beside the copy stands for what lies beside the original.
    text = output.replace(f"{site.work}{os.sep}", f"{os.path.relpath(site.mirror.base.parent, folder)}{os.sep}")
    starts = (folder, folder / "src")
    named = {real_path(start / path) for path in CLIMBING_PATH.findall(text)[:MOST_PATHS] for start in starts}
    outside = [path for path in named if not (path.is_relative_to(tree.top) or tree.top.is_relative_to(path))]
    return [*tree.too_large, *sorted(path for path in outside if entry_of(path) and not entry_of(site.copy_of(path)))]


def has_install_scripts(site: Site, folder: Path) -> bool:
    scripts = (name for manifest in _installed(site, folder) for name in section(manifest, "scripts"))
    return not {"preinstall", "install", "postinstall"}.isdisjoint(scripts)


def _installed(site: Site, folder: Path) -> Iterator[Manifest]:
    copy = site.copy_of(folder)
    for place in (each for each in (copy, *copy.parents) if each.is_relative_to(site.top)):
        for pattern in INSTALLED:
            yield from map(read_any_manifest, (place / MODULES).glob(pattern))
