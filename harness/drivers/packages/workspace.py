"""Where the plugins of a repository are, and which packages share a workspace with them."""

import contextlib
import itertools
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from harness.drivers.packages.manifest import is_plugin, read_any_manifest, read_manifest, read_plugin
from harness.evidence.package import Manifest, section
from harness.system.errors import UsageError

DEEPEST_PLUGIN = 4
ALTERNATIVES = re.compile(r"\{([^{}]*)\}|[@+]\(([^()]*)\)")
MOST_ALTERNATIVES = 1000
LINKS_BY_NAME = re.compile(rb"(linkWorkspacePackages|link-workspace-packages)\W+(true|deep)")
# Plugins below these count only in a repository that has no others.
SAMPLE_FOLDERS = {"test", "tests", "__tests__", "e2e", "fixtures", "example", "examples", "template", "templates"}


@dataclass(frozen=True)
class Workspace:
    """A package on its own is a workspace too, with no other members."""

    root: Path
    members: dict[Path, Manifest]

    @cached_property
    def links_by_name(self) -> bool:
        """Unless it is told otherwise, pnpm takes a member from the registry where a plain range names it."""
        files = [file for name in ("pnpm-workspace.yaml", ".npmrc") if (file := self.root / name).is_file()]
        is_pnpm = self.root / "pnpm-workspace.yaml" in files
        return not is_pnpm or any(LINKS_BY_NAME.search(file.read_bytes()) for file in files)

    def needed_by(self, folder: Path, *fields: str) -> list[Path]:
        """The other members that it depends on through these fields, each after those that it needs itself."""
        by_name = {str(manifest.get("name")): member for member, manifest in self.members.items()}
        seen, order = {folder}, []

        def visit(member: Path) -> None:
            for name, spec in section(self.members[member], *fields).items():
                is_linked = spec.startswith(("workspace:", "link:", "file:")) or self.links_by_name
                if (needed := by_name.get(name)) and is_linked and needed not in seen:
                    seen.add(needed)
                    visit(needed)
                    order.append(needed)

        visit(folder)
        return order


def workspace_of(folder: Path) -> Workspace:
    for root in (folder, *folder.parents):
        members = _members(root)
        if (root == folder and members) or folder in members:
            return Workspace(root, {member: read_any_manifest(member) for member in (root, *members)})
        if (root / ".git").exists():
            break
    return Workspace(folder, {folder: read_manifest(folder)})


def plugins_in(folder: Path, shown: str = "") -> list[Path]:
    """The folder itself comes first, if it is one. Without any, the error says what the folder lacks."""
    if is_plugin(read_manifest(folder)):
        inner = [member for member in _members(folder) if member != folder and is_plugin(read_any_manifest(member))]
        return [folder, *(member for member in inner if not _is_sample(member, folder))]
    found = _search(folder)
    if not found:
        try:
            read_plugin(folder)
        except UsageError as error:
            raise UsageError(str(error).replace(str(folder), shown or str(folder))) from None
    return [each for each in found if not _is_sample(each, folder)] or found


def _search(top: Path) -> list[Path]:
    found = []
    for parent, folders, files in os.walk(top):
        here = Path(parent)
        if "package.json" in files and is_plugin(_suspect(here)):
            found.append(here)
        deeper = here not in found[-1:] and len(here.relative_to(top).parts) < DEEPEST_PLUGIN
        folders[:] = [name for name in folders if deeper and name != "node_modules" and not name.startswith(".")]
    return sorted(found)


def _suspect(folder: Path) -> Manifest:
    """A plugin whose manifest is broken must not drop out of its repository's result unnoticed."""
    return read_manifest(folder) if (folder / "cordis.patch.yml").exists() else read_any_manifest(folder)


def _is_sample(folder: Path, top: Path) -> bool:
    return not SAMPLE_FOLDERS.isdisjoint(folder.relative_to(top).parts[:-1])


def _members(root: Path) -> list[Path]:
    patterns: Any = read_any_manifest(root).get("workspaces")
    # The package manager names a mistake in this file, once it reads it.
    with contextlib.suppress(OSError, ValueError, RecursionError, yaml.YAMLError):
        patterns = yaml.safe_load((root / "pnpm-workspace.yaml").read_bytes())
    patterns = patterns.get("packages") if isinstance(patterns, dict) else patterns
    members: set[Path] = set()
    for pattern in patterns if isinstance(patterns, list) else []:
        if isinstance(pattern, str):
            plain = itertools.islice(_expanded(pattern.removeprefix("!")), MOST_ALTERNATIVES)
            matches = set().union(*(_matches(root, each.split("/")) for each in plain))
            members = members - matches if pattern.startswith("!") else members | matches
    return sorted(member for member in members if (member / "package.json").is_file())


def _expanded(pattern: str) -> Iterator[str]:
    """`{a,b}/*` and `@(a|b)/*` stand for `a/*` and `b/*`."""
    pending = [pattern]
    while pending:
        if choice := ALTERNATIVES.search(text := pending.pop()):
            words = re.split("[,|]", choice[choice.lastindex or 0])
            pending += [text[: choice.start()] + word + text[choice.end() :] for word in words]
        else:
            yield text


def _matches(folder: Path, pattern: list[str]) -> set[Path]:
    """Like `Path.glob`, whose ** would also walk through every node_modules."""
    if not pattern:
        return {folder}
    first, *rest = pattern
    if first in ("", "."):
        return _matches(folder, rest)
    inner = [each for each in folder.glob("*") if each.is_dir() and each.name not in ("node_modules", ".git")]
    if first == "**":
        return _matches(folder, rest).union(*(_matches(each, pattern) for each in inner if not each.is_symlink()))
    return set().union(*(_matches(each, rest) for each in inner if each.match(first)))
