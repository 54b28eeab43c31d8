"""Install, build and pack in the copy."""

import re
from pathlib import Path

from harness.drivers.packages.building import lacks, libraries
from harness.drivers.packages.building.dependencies import BUILD_FIELDS, Dependencies
from harness.drivers.packages.building.failures import CHECK, OWN_BUILD, LacksPackages, script_failure
from harness.drivers.packages.building.managers import Manager, called_by, usual
from harness.drivers.packages.building.old_output import OldOutput
from harness.drivers.packages.building.project import PACK_HOOKS, Project, absent_files
from harness.drivers.packages.building.site import Site
from harness.drivers.packages.manifest import read_manifest, write_manifest
from harness.evidence.package import section
from harness.system import scratch
from harness.system.errors import Halt, Unavailable

OPTIONAL_FIELDS = ("optionalDependencies", "peerDependencies")
SKIPPED_SCRIPT = re.compile(r"postinstall script|Could not locate the bindings file|failed to install correctly")


class Builder:
    """`ran` tells whether any script ran. `obstacle` is what kept this machine from building the plugin."""

    def __init__(self, project: Project, site: Site) -> None:
        self.ran = False
        self.obstacle = ""
        self._project = project
        self._site = site
        self._old_output = OldOutput(project, site)
        self._authors_specs: dict[str, str] = {}
        # Both are noted before a script runs, which may prune node_modules.
        self._missing: list[str] = []
        self._optional_missing: list[str] = []
        root, packages = project.workspace.root, [*project.built_first, project.folder]
        only = project.manifest["name"] if root != project.folder else ""
        self._dependencies = [
            Dependencies(site, each, packages, only=only) if each == root else Dependencies(site, each, [])
            for each in project.install_roots(site.tree.top)
        ]

    @property
    def is_repeatable(self) -> bool:
        """False if a later install may get other packages, with no change to any file."""
        return all(each.is_repeatable for each in self._dependencies)

    async def tarballs(self) -> dict[Path, Path]:
        """Those of the plugin and of its siblings, by the author's folder."""
        project, site = self._project, self._site
        if names := project.out_of_reach():
            cause = f"it depends on {', '.join(names)} of its workspace, which is private or named by a path"
            raise Halt(
                CHECK, f"{cause}, so users cannot install it. Publish that package, or bundle it.", blame="plugin"
            )
        await site.open()
        if project.may_build:
            await self._prepare_copy()
        if not (project.needs_install or (project.other_builds and self._absent)):
            return {project.folder: await self._pack(project.folder, usual("npm"))}
        try:
            await site.use(project.manager)
            return await self._from_source()
        except Unavailable as lack:
            return await self._as_committed(lack)

    async def _from_source(self) -> dict[Path, Path]:
        site = self._site
        if any(each.can_borrow for each in self._dependencies):
            site.tell("copying the repository's node_modules")
            await site.mirror.add(site.tree.installed)
            try:
                return await self._build_and_pack()
            except Halt as failure:
                # Some optional package is nearly always missing, so it counts only if the build has failed for it.
                if not (self._missing or isinstance(failure, LacksPackages)):
                    raise
            await self._start_again()
        scripts = False
        while True:
            await self._install(scripts=scripts)
            try:
                return await self._build_and_pack()
            except Halt as failure:
                if SKIPPED_SCRIPT.search(str(failure)) and lacks.has_install_scripts(site, self._project.folder):
                    if scripts:
                        cause = f"the build needs an install script that {site.manager} did not run.\n{failure}"
                        raise Unavailable(CHECK, cause, f"install the dependencies yourself, or {OWN_BUILD}") from None
                    scripts = True
                elif not (isinstance(failure, Unavailable) and any(each.unlock() for each in self._dependencies)):
                    raise
            await self._start_again()

    async def _install(self, *, scripts: bool) -> None:
        for dependencies in self._dependencies:
            await dependencies.install(scripts=scripts)
        root = self._project.workspace.root
        if "patch-package" in section(read_manifest(root), "scripts").get("postinstall", "") and not scripts:
            await self._run(root, "postinstall")

    async def _build_and_pack(self) -> dict[Path, Path]:
        project, site = self._project, self._site
        self._missing = [name for each in self._dependencies for name in each.missing(*BUILD_FIELDS)]
        self._optional_missing = [name for each in self._dependencies for name in each.missing(*OPTIONAL_FIELDS)]
        for folder in project.built_first:
            scripts = section(read_manifest(folder), "scripts")
            wanted = ["prepare"] if project.from_git else ["build", "prepare"]
            if script := next((name for name in wanted if name in scripts), None):
                await self._run(folder, script)
        # pnpm would run `publish` too, which could upload the package with the user's login.
        tarball = await self._run_and_pack(project.folder, [name for name in project.scripts if name != "publish"])
        for folder, script in project.other_builds:
            if self._absent:
                await self._run(folder, script)
                tarball = await self._run_and_pack(project.folder, [])
        self._old_output.require_rewritten()
        siblings = {}
        for folder in project.siblings:
            scripts = section(read_manifest(folder), "scripts")
            siblings[folder] = await self._run_and_pack(folder, [name for name in PACK_HOOKS if name in scripts])
        if self._missing:
            site.note(f"the build did without {', '.join(self._missing)}, which could not be installed here")
        return {project.folder: tarball} | siblings

    async def _as_committed(self, lack: Unavailable) -> dict[Path, Path]:
        """The build stays inconclusive. Output that is in git is worth checking all the same, as users install it."""
        await self._start_again()
        if not await self._old_output.is_committed():
            raise lack
        self.obstacle = str(lack)
        self._site.notes.clear()
        return {self._project.folder: await self._pack(self._project.folder, usual("npm"))}

    async def _prepare_copy(self) -> None:
        await self._site.add_history()
        self._authors_specs = libraries.lead_to_copies(self._site.tree, self._site.mirror)
        await self._old_output.set_aside()

    async def _start_again(self) -> None:
        self._site.mirror.clear()
        await self._site.mirror.add(self._site.tree.files)
        await self._prepare_copy()

    async def _run_and_pack(self, folder: Path, scripts: list[str]) -> Path:
        packer = self._project.packer(folder, self._site.manager)
        for script in scripts:
            # Yarn from 2 on cannot pack without running it.
            if not (packer.is_berry and script == "prepack"):
                await self._run(folder, script)
        return await self._pack(folder, packer)

    async def _run(self, folder: Path, script: str) -> None:
        self.ran = True
        self._site.tell(f"running `{script}` of {read_manifest(folder).get('name', 'the workspace')}")
        await self._manage(folder, self._site.manager, ["run", script], f"`{self._site.manager.name} run {script}`")

    async def _pack(self, folder: Path, packer: Manager) -> Path:
        site = self._site
        scratch.remove(out := site.work / "packed" / folder.relative_to(site.tree.top) / "out")
        out.mkdir(parents=True)
        as_built = (file := (copy := site.copy_of(folder)) / "package.json").read_bytes()
        if not packer.is_berry:
            libraries.respell(copy, self._authors_specs)
        # npm 10 runs this one even when it is told to run no script.
        if packer.name == "npm" and "prepare" in section(manifest := read_manifest(copy), "scripts"):
            del manifest["scripts"]["prepare"]
            write_manifest(copy, manifest)
        await self._manage(folder, packer, packer.pack(out), f"`{packer.name} pack`")
        file.write_bytes(as_built)
        if tarball := next(out.glob("*.tgz"), None):
            return tarball
        raise Unavailable(CHECK, f"{packer} packed nothing", "pack it yourself, and check the tarball")

    async def _manage(self, folder: Path, manager: Manager, arguments: list[str], what: str) -> None:
        site = self._site
        done = await site.run(folder, manager.name, *arguments)
        # Fetched only when missed: most scripts that call another manager have no part in the build.
        if done.code != 0 and (
            others := [
                name for name in called_by(read_manifest(folder)) if name != manager.name and name in done.output
            ]
        ):
            for name in others:
                await site.provide(name)
            done = await site.run(folder, manager.name, *arguments)
        if done.code != 0:
            raise script_failure(
                what,
                done,
                self._missing,
                as_locked=all(each.as_locked for each in self._dependencies),
                absent=lacks.absent_programs(site, folder),
                unset=lacks.unset_variables(site),
                optional=[*self._optional_missing, *sorted(lacks.skipped_packages(site, folder))],
                uncopied=lacks.uncopied_places(site, folder, done.output),
            )

    @property
    def _absent(self) -> list[str]:
        return absent_files(self._site.copy_of(self._project.folder), self._project.manifest)
