"""What must happen to a plugin's folder before it is the package that its users get."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from harness.drivers.packages.building.libraries import local_dependencies
from harness.drivers.packages.building.managers import Manager, manager_of, usual
from harness.drivers.packages.building.tree import Tree, repository_around
from harness.drivers.packages.manifest import read_manifest, read_plugin
from harness.drivers.packages.npm_settings import settings_files
from harness.drivers.packages.workspace import Workspace, workspace_of
from harness.evidence.package import RUNTIME_FIELDS, Manifest, entry_points, section, spellings

PACK_HOOKS = ("prepack", "prepare")
CALLS_BUILD = re.compile(r"\b(run|pnpm|yarn) +build(?![\w:-])")
# Tried in turn while files are still missing. `prepublishOnly` comes last, as it often runs all the tests.
OTHER_BUILDS = re.compile(r"compile|bundle|build[:-](?!.*(watch|dev|docs|site))[\w:-]+|prepublish(Only)?")
# A manager other than npm rewrites these when it packs.
REWRITTEN_SPEC = ("workspace:", "catalog:")
NPM_PUBLISH_KEYS = {"access", "registry", "tag", "provenance"}


@dataclass(frozen=True)
class Project:
    """`from_git`: its users get what pnpm makes of the repository, not what its author publishes."""

    folder: Path
    manifest: Manifest
    workspace: Workspace
    from_git: bool = False

    @classmethod
    def at(cls, folder: Path, *, from_git: bool = False) -> Self:
        return cls(folder, read_plugin(folder), workspace_of(folder), from_git)

    @property
    def scripts(self) -> list[str]:
        """Those that run before it is packed, in their order."""
        return git_scripts(self.folder) if self.from_git else scripts_before_packing(self.manifest)

    @property
    def needs_install(self) -> bool:
        """Otherwise npm can pack its files as they are, unless one is missing that another script may build."""
        if self.from_git:
            return bool(self.scripts)
        return bool(self.scripts or self.siblings or self.bundled or self.is_rewritten)

    @property
    def is_rewritten(self) -> bool:
        """Whether its manifest is published otherwise than it is written."""
        return _is_rewritten(self.manifest)

    @property
    def may_build(self) -> bool:
        return self.needs_install or bool(self.other_builds)

    @property
    def manager(self) -> Manager:
        return manager_of(self.workspace.root, self.workspace.members[self.workspace.root])

    def packer(self, folder: Path, manager: Manager) -> Manager:
        """Each manager picks the files in its own way. npm does it, unless only the repository's manager can."""
        manifest = self.workspace.members[folder]
        is_needed = _is_rewritten(manifest) or bool(folder == self.folder and self.bundled)
        is_able = manager.name != "yarn" or manager.is_berry
        return manager if is_needed and is_able and not self.from_git else usual("npm")

    @property
    def built_first(self) -> list[Path]:
        return self.workspace.needed_by(self.folder, *RUNTIME_FIELDS, "devDependencies")

    @property
    def siblings(self) -> list[Path]:
        """The packages of its workspace that its users get with it."""
        needed = [] if self.from_git else self.workspace.needed_by(self.folder, "dependencies")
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
        if self.from_git:
            return []
        names = sorted(
            filter(OTHER_BUILDS.fullmatch, section(self.manifest, "scripts")), key=lambda name: "publish" in name
        )
        root = self.workspace.root
        of_root = root != self.folder and "build" in section(self.workspace.members[root], "scripts")
        return [(self.folder, name) for name in names] + [(root, "build")] * of_root

    def tree(self) -> Tree:
        """What its build may read. The cache's key, the copy and `--watch` all go by this."""
        if not self.may_build:
            return Tree.of(self.folder, [self.folder], self.workspace.members)
        top, packages = repository_around(self.workspace.root), [*self.built_first, self.folder]
        roots = self.install_roots(top)
        tree = Tree.of(top, packages, {*self.workspace.members, *roots})
        naming = dict.fromkeys([*roots, *self.workspace.members])
        tree.add_libraries(folder / each.path for folder in naming for each in local_dependencies(folder).values())
        tree.add_modules(dict.fromkeys([*roots, *packages]))
        tree.add_history()
        tree.consulted += settings_files()
        return tree

    def install_roots(self, top: Path) -> list[Path]:
        """Outside a workspace, a plugin in a subfolder may rely on the tools of a package above it."""
        root = self.workspace.root
        if section(self.workspace.members[root], "devDependencies") or root != self.folder:
            return [root]
        above = [each for each in root.parents if each.is_relative_to(top) and (each / "package.json").is_file()]
        return [*above[:1], root]


def scripts_before_packing(manifest: Manifest) -> list[str]:
    """We run the hooks ourselves: `ignore-scripts` would skip them, and yarn never runs `prepare`."""
    scripts = section(manifest, "scripts")
    hooks = [name for name in PACK_HOOKS if name in scripts]
    hooks_build = any(CALLS_BUILD.search(scripts[name]) or scripts[name] == scripts.get("build") for name in hooks)
    return ["build"] * ("build" in scripts and not hooks_build) + hooks


def git_scripts(folder: Path) -> list[str]:
    """Those that pnpm wants to run for a package from git. It never runs `build`."""
    manifest = read_manifest(folder)
    scripts = section(manifest, "scripts")
    present = [name for name in ("prepare", "prepublish", "prepack", "publish") if scripts.get(name)]
    is_built = "prepare" in present or not (folder / str(manifest.get("main") or "index.js")).exists()
    return present if is_built else []


def absent_files(folder: Path, manifest: Manifest) -> list[str]:
    """The entry points, as they are published, that are not in the folder."""
    return [
        file for file in published_files(manifest) if not any((folder / each).is_file() for each in spellings(file))
    ]


def published_files(manifest: Manifest) -> list[str]:
    publish = manifest.get("publishConfig")
    files = entry_points(manifest | (publish if isinstance(publish, dict) else {}))
    return [file for file in files if not (file.startswith("..") or Path(file).anchor)]


def _is_rewritten(manifest: Manifest) -> bool:
    publish = manifest.get("publishConfig")
    has_own_spec = any(spec.startswith(REWRITTEN_SPEC) for spec in section(manifest, *RUNTIME_FIELDS).values())
    return has_own_spec or (isinstance(publish, dict) and bool(publish.keys() - NPM_PUBLISH_KEYS))
