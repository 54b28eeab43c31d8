"""Keep what an earlier build left in the author's folder from standing in for this build."""

from pathlib import Path

from harness.drivers.packages.building.failures import CHECK, OWN_BUILD
from harness.drivers.packages.building.project import Project, absent_files, published_files
from harness.drivers.packages.building.site import Site
from harness.evidence.package import spellings
from harness.system.errors import Unavailable


class OldOutput:
    """An entry point that git ignores is no source, so the build must write it again."""

    def __init__(self, project: Project, site: Site) -> None:
        self._project = project
        self._site = site
        self._removed: list[Path] = []

    async def set_aside(self) -> None:
        project, site = self._project, self._site
        self._removed = []
        if not (project.scripts or project.other_builds):
            return
        # With these, TypeScript would take its output for up to date.
        for path, entry in site.tree.files.items():
            if path.suffix == ".tsbuildinfo" and entry.kind == "file":
                site.copy_of(path).unlink(missing_ok=True)
        for file in self._entry_points():
            if (await site.run(project.folder, "git", "check-ignore", "--quiet", "--", file)).code == 0:
                site.copy_of(project.folder / file).unlink()
                self._removed.append(project.folder / file)

    def require_rewritten(self) -> None:
        if unwritten := [file for file in self._removed if not self._site.copy_of(file).exists()]:
            name = unwritten[0].relative_to(self._project.folder).as_posix()
            cause = f"the build did not write {name}. The one in the folder is older output, which git ignores"
            raise Unavailable(CHECK, cause, f"make a `build` script write it, or {OWN_BUILD}")

    async def is_committed(self) -> bool:
        """Whether npm can pack the plugin from entry points that are just as the last commit has them."""
        project, site, files = self._project, self._site, self._entry_points()
        if not files or absent_files(site.copy_of(project.folder), project.manifest) or project.is_rewritten:
            return False
        questions = (["ls-files", "--error-unmatch"], ["diff", "--quiet", "--ignore-cr-at-eol", "HEAD"])
        return all([(await site.run(project.folder, "git", *each, "--", *files)).code == 0 for each in questions])

    def _entry_points(self) -> list[str]:
        copy = self._site.copy_of(self._project.folder)
        names = (name for file in published_files(self._project.manifest) for name in spellings(file))
        return [name for name in dict.fromkeys(names) if (copy / name).is_file()]
