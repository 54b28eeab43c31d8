"""Install, build and pack in the copy."""

import posixpath
import re
from pathlib import Path

from harness.drivers.packages import contents
from harness.drivers.packages.building.dependencies import Dependencies
from harness.drivers.packages.building.failures import CHECK, script_failure
from harness.drivers.packages.building.managers import called_by, usual
from harness.drivers.packages.building.project import (
    REWRITTEN_SPEC,
    Project,
    absent_files,
    scripts_before_packing,
)
from harness.drivers.packages.building.site import Site
from harness.drivers.packages.imports import ImportReader
from harness.drivers.packages.manifest import read_manifest, read_tarball, write_manifest
from harness.evidence.package import PACK_SCRIPTS, Package, inside, section, spellings
from harness.system import scratch
from harness.system.errors import Halt, Unavailable

SKIPPED_SCRIPT = re.compile(r"postinstall script|Could not locate the bindings file|failed to install correctly")


class Builder:
    """`complete` is false if the machine lacked something, so that a later build may come out differently."""

    def __init__(self, project: Project, site: Site) -> None:
        self.complete = True
        self._project = project
        self._site = site
        root, packages = project.workspace.root, [*project.built_first, project.folder]
        only = project.manifest["name"] if root != project.folder else ""
        self._dependencies = [
            Dependencies(site, each, packages, only=only) if each == root else Dependencies(site, each, [])
            for each in project.install_roots(site.tree)
        ]

    async def tarballs(self) -> dict[Path, Path]:
        """Those of the plugin and of its siblings, by the author's folder."""
        if names := self._project.out_of_reach():
            cause = f"it depends on {', '.join(names)} of its workspace, which is private or named by a path"
            raise Halt(
                CHECK, f"{cause}, so users cannot install it. Publish that package, or bundle it.", blame="plugin"
            )
        await self._site.open()
        if self._project.is_plain:
            return {self._project.folder: await self._pack(self._project.folder)}
        await self._site.add_history()
        try:
            return await self._from_source()
        except Unavailable as lack:
            return await self._as_committed(lack)

    async def _from_source(self) -> dict[Path, Path]:
        if [each for each in self._dependencies if each.borrow()]:
            self._site.tell("using the repository's node_modules")
            try:
                return await self._build_and_pack()
            except Halt:
                if not self._missing:
                    raise
            await self._start_again()
        scripts = False
        while True:
            await self._install(scripts=scripts)
            try:
                return await self._build_and_pack()
            except Halt as failure:
                if not scripts and SKIPPED_SCRIPT.search(str(failure)):
                    scripts = True
                elif not (isinstance(failure, Unavailable) and any(each.unlock() for each in self._dependencies)):
                    raise
            await self._start_again()

    async def _install(self, *, scripts: bool) -> None:
        for dependencies in self._dependencies:
            if dependencies.declared:
                await dependencies.install(scripts=scripts)
        root = self._project.workspace.root
        if "patch-package" in section(read_manifest(root), "scripts").get("postinstall", "") and not scripts:
            await self._run(root, "postinstall")

    async def _build_and_pack(self) -> dict[Path, Path]:
        project, site = self._project, self._site
        for folder in project.built_first:
            scripts = section(read_manifest(folder), "scripts")
            if "build" in scripts or "prepare" in scripts:
                await self._run(folder, "build" if "build" in scripts else "prepare")
        for script in scripts_before_packing(project.folder):
            await self._run(project.folder, script)
        tarball = await self._pack(project.folder)
        for folder, script in project.other_builds:
            if absent_files(site.copy_of(project.folder), project.manifest):
                await self._run(folder, script)
                tarball = await self._pack(project.folder)
        siblings = {folder: await self._pack(folder) for folder in project.siblings}
        if missing := self._missing:
            site.note(f"the build did without {', '.join(missing)}, which could not be installed here")
        return {project.folder: tarball} | siblings

    async def _as_committed(self, lack: Unavailable) -> dict[Path, Path]:
        """Output that is in git is what users install from there. Any other may be stale, and proves nothing."""
        project, site = self._project, self._site
        specs = section(project.manifest, "dependencies").values()
        if absent_files(project.folder, project.manifest) or any(spec.startswith(REWRITTEN_SPEC) for spec in specs):
            raise lack
        await self._start_again()
        scripts = section(project.manifest, "scripts")
        kept = {name: text for name, text in scripts.items() if name not in PACK_SCRIPTS}
        write_manifest(site.copy_of(project.folder), project.manifest | {"scripts": kept})
        site.manager = usual("npm")
        tarball = await self._pack(project.folder, restore=False)
        files = _needed_files(read_tarball(tarball))
        is_whole = all(any((project.folder / each).exists() for each in spellings(file)) for file in files)
        if not is_whole or (await site.run(project.folder, "git", "check-ignore", "--", *files)).code != 1:
            raise lack
        self.complete, cause = False, str(lack).splitlines()[0].rstrip(":.")
        site.notes[:] = [f"it was not built, and the files that the repository holds were checked instead: {cause}"]
        return {project.folder: tarball}

    async def _start_again(self) -> None:
        scratch.remove(self._site.top)
        self._site.tree.copy_to(self._site.top)
        await self._site.add_history()

    async def _run(self, folder: Path, script: str) -> None:
        manifest = read_manifest(folder)
        self._site.tell(f"running `{script}` of {manifest.get('name', 'the workspace')}")
        await self._manage(folder, ["run", script], f"`{self._site.manager.name} run {script}`")

    async def _pack(self, folder: Path, *, restore: bool = True) -> Path:
        site = self._site
        for dependencies in self._dependencies if restore else []:
            dependencies.restore()
        scratch.remove(out := site.work / "packed" / folder.relative_to(site.tree.top) / "out")
        out.mkdir(parents=True)
        if hooks := [name for name in PACK_SCRIPTS if name in section(read_manifest(site.copy_of(folder)), "scripts")]:
            site.tell(f"packing, which runs `{'` and `'.join(hooks)}`")
        await self._manage(folder, site.manager.pack(out), f"`{site.manager.name} pack`")
        if tarball := next(out.glob("*.tgz"), None):
            return tarball
        raise Unavailable(CHECK, f"{site.manager} packed nothing", "pack it yourself, and check the tarball")

    async def _manage(self, folder: Path, arguments: list[str], what: str) -> None:
        site = self._site
        done = await site.manage(folder, *arguments)
        # Fetched only when missed: most scripts that call another manager have no part in the build.
        if done.code != 0 and (
            others := [
                name for name in called_by(read_manifest(folder)) if name != site.manager.name and name in done.output
            ]
        ):
            for name in others:
                await site.provide(name)
            done = await site.manage(folder, *arguments)
        if done.code != 0:
            as_locked = all(each.as_locked for each in self._dependencies)
            raise script_failure(what, done, self._missing, as_locked=as_locked, absent=site.absent_programs(folder))

    @property
    def _missing(self) -> list[str]:
        return [name for dependencies in self._dependencies for name in dependencies.missing]


def _needed_files(package: Package) -> list[str]:
    """Those that its manifest names, and those that its code imports."""
    sources = contents.read_sources(package)
    named = [each.file for each in contents.references(package, sources) if each.promised]
    imports = [each for each in ImportReader(package, sources).at_run_time() if not each.optional]
    imported = [inside(each.specifier, posixpath.dirname(each.file)) for each in imports if each.specifier[:1] == "."]
    return list(dict.fromkeys(named + imported))
