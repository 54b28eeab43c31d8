"""What must happen to a plugin's folder before it is the package that its author publishes."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from harness.drivers.packages.building.managers import Manager, manager_of, usual
from harness.drivers.packages.building.tree import Tree
from harness.drivers.packages.manifest import read_manifest, read_plugin
from harness.drivers.packages.workspace import Workspace, workspace_of
from harness.evidence.package import (
    BUILD_SCRIPTS,
    OTHER_BUILDS,
    RUNTIME_FIELDS,
    Manifest,
    entry_points,
    section,
    spellings,
)

CALLS_BUILD = re.compile(r"\b(run|pnpm|yarn) +build(?![\w:-])")
# A manager other than npm rewrites these when it packs.
REWRITTEN_SPEC = ("workspace:", "catalog:")
NPM_PUBLISH_KEYS = {"access", "registry", "tag", "provenance"}


@dataclass(frozen=True)
class Project:
    folder: Path
    manifest: Manifest
    workspace: Workspace

    @classmethod
    def at(cls, folder: Path) -> Self:
        return cls(folder, read_plugin(folder), workspace_of(folder))

    @property
    def is_plain(self) -> bool:
        """Whether its files are published as they are, so that npm can pack them with nothing installed."""
        scripts = section(self.manifest, "scripts")
        specs = section(self.manifest, *RUNTIME_FIELDS).values()
        publish = self.manifest.get("publishConfig")
        return not (
            scripts.keys() & BUILD_SCRIPTS
            or (self.other_builds and absent_files(self.folder, self.manifest))
            or any(spec.startswith(REWRITTEN_SPEC) for spec in specs)
            or (isinstance(publish, dict) and publish.keys() - NPM_PUBLISH_KEYS)
            or self.siblings
            or self.bundled
        )

    @property
    def manager(self) -> Manager:
        root = self.workspace.root
        return usual("npm") if self.is_plain else manager_of(root, self.workspace.members[root])

    @property
    def built_first(self) -> list[Path]:
        return self.workspace.needed_by(self.folder, *RUNTIME_FIELDS, "devDependencies")

    @property
    def siblings(self) -> list[Path]:
        """The packages of its workspace that its users get with it."""
        needed = self.workspace.needed_by(self.folder, "dependencies")
        return [folder for folder in needed if self.workspace.members[folder]["name"] not in self.bundled]

    @property
    def bundled(self) -> list[str]:
        """The dependencies that go into its own tarball."""
        listed = self.manifest.get("bundleDependencies", self.manifest.get("bundledDependencies"))
        return listed if isinstance(listed, list) else list(section(self.manifest, "dependencies")) if listed else []

    def out_of_reach(self) -> list[str]:
        """Its siblings that no user can get: private ones, and those that it names by a path."""
        specs, manifests = (
            section(self.manifest, "dependencies"),
            [self.workspace.members[each] for each in self.siblings],
        )
        return [
            manifest["name"]
            for manifest in manifests
            if manifest.get("private") is True or specs.get(manifest["name"], "").startswith(("file:..", "link:"))
        ]

    @property
    def other_builds(self) -> list[tuple[Path, str]]:
        names = sorted(
            filter(OTHER_BUILDS.fullmatch, section(self.manifest, "scripts")), key=lambda name: "publish" in name
        )
        root = self.workspace.root
        of_root = root != self.folder and "build" in section(self.workspace.members[root], "scripts")
        return [(self.folder, name) for name in names] + [(root, "build")] * of_root

    def tree(self) -> Tree:
        return Tree.of(self.folder) if self.is_plain else Tree.around(self.workspace.root)

    def install_roots(self, tree: Tree) -> list[Path]:
        """Outside a workspace, a plugin in a subfolder may rely on the tools of a package above it."""
        root = self.workspace.root
        if section(self.workspace.members[root], "devDependencies") or root != self.folder:
            return [root]
        above = [each for each in root.parents if each.is_relative_to(tree.top) and (each / "package.json").is_file()]
        return [*above[:1], root]


def scripts_before_packing(folder: Path) -> list[str]:
    scripts = section(read_manifest(folder), "scripts")
    hooks = [scripts[name] for name in ("prepack", "prepare") if name in scripts]
    packing_builds = any(CALLS_BUILD.search(text) or text == scripts.get("build") for text in hooks)
    return ["build"] if "build" in scripts and not packing_builds else []


def absent_files(folder: Path, manifest: Manifest) -> list[str]:
    """The entry points, as they are published, that are not in the folder."""
    publish = manifest.get("publishConfig")
    files = entry_points(manifest | (publish if isinstance(publish, dict) else {}))
    return [file for file in files if not any((folder / each).is_file() for each in spellings(file))]
