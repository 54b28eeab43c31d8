"""The copy in which a build runs, with its package manager, its environment and its log."""

import os
import re
import shutil
from pathlib import Path

from harness.drivers.packages.building.managers import Manager, usual
from harness.drivers.packages.building.tree import Tree
from harness.drivers.packages.manifest import read_manifest
from harness.drivers.packages.node import npm_env, npm_program, with_store
from harness.evidence.package import section
from harness.system import cache, process, progress
from harness.system.errors import Unavailable
from harness.system.isolation import isolated_env

# We have chosen the manager and installed, so none of them is to switch version, or to install again before a script.
SETTINGS = {
    "npm_config_manage_package_manager_versions": "false",
    "npm_config_package_manager_strict": "false",
    "npm_config_pm_on_fail": "ignore",
    "npm_config_verify_deps_before_run": "false",
    "npm_config_confirm_modules_purge": "false",
    "npm_config_engine_strict": "false",
    "npm_config_minimum_release_age": "0",
    "npm_config_strict_dep_builds": "false",
    "COREPACK_ENABLE_STRICT": "0",
    "SKIP_YARN_COREPACK_CHECK": "1",
    "YARN_ENABLE_IMMUTABLE_INSTALLS": "false",
    "YARN_ENABLE_TELEMETRY": "false",
    "HUSKY": "0",
}
COMMAND_START = re.compile(r"(?:^|[&|;])\s*([\w.-]+)", re.MULTILINE)
YARN_SPELLINGS = {"NODE_EXTRA_CA_CERTS": "YARN_HTTPS_CA_FILE_PATH", "HTTPS_PROXY": "YARN_HTTPS_PROXY"}


class Site:
    """`notes` tell the author where this build differs from theirs."""

    def __init__(self, tree: Tree, work: Path, manager: Manager) -> None:
        self.tree = tree
        self.work = work
        self.top = work / "source"
        self.log = work / "build.log"
        self.manager = manager
        self.notes: list[str] = []
        self.env: dict[str, str] = {}
        self._on_path: list[Path] = []

    def copy_of(self, path: Path) -> Path:
        return self.top / path.relative_to(self.tree.top)

    async def open(self) -> None:
        self.tree.copy_to(self.top)
        self.log.touch()
        await self._fetch_manager()
        stores = {
            "npm_config_cache": "npm/store",
            "YARN_GLOBAL_FOLDER": "yarn/berry",
            "BUN_INSTALL_CACHE_DIR": "bun/store",
        }
        stores |= {} if self.manager.is_berry else {"YARN_CACHE_FOLDER": "yarn/store"}
        self.env = isolated_env(self.work / "user", self.work / "tmp") | with_store(
            await npm_env(*self._on_path) | SETTINGS
        )
        self.env |= {name: str(cache.downloads_dir() / place) for name, place in stores.items()}
        self.env |= {"DSH_HOME": str(self.work / "dsh"), "GIT_CEILING_DIRECTORIES": str(self.work)}
        if self.manager.name == "npm":
            self.env["npm_config_loglevel"] = "error"
        if self.manager.is_berry:
            self.env |= {ours: self.env[theirs] for theirs, ours in YARN_SPELLINGS.items() if theirs in self.env}

    async def _fetch_manager(self) -> None:
        """A mirror may lack the pinned version, where another of the same major does the same job."""
        pinned = self.manager
        try:
            self._on_path += await pinned.fetch()
        except Unavailable:
            default = usual(pinned.name)
            self.manager = default if default.major in (pinned.major, "") else Manager(pinned.name, pinned.major)
            if self.manager == pinned:
                raise
            self._on_path += await self.manager.fetch()
            self.note(f"{pinned} could not be fetched, so {self.manager} did its job")

    async def provide(self, name: str) -> None:
        """Put another package manager on PATH, because a script calls it."""
        if name != self.manager.name:
            self._on_path += await usual(name).fetch()
            self.env["PATH"] = (await npm_env(*self._on_path))["PATH"]

    def absent_programs(self, folder: Path) -> set[str]:
        """Those with which a command in the scripts of this package starts, and which it would not find."""
        scripts = "\n".join(section(read_manifest(folder), "scripts").values())
        copy = self.copy_of(folder)
        own = [str(each / "node_modules" / ".bin") for each in (copy, *copy.parents)]
        path = os.pathsep.join([*own, self.env["PATH"]])
        return {name for name in COMMAND_START.findall(scripts) if not shutil.which(name, path=path)}

    async def registry(self) -> str:
        """The user's registry. Yarn and bun do not find it by themselves from an isolated home."""
        ask = [await npm_program(), "config", "get", "registry"]
        done = await process.run(ask, env=self.env, cwd=self.work, timeout=60)
        return next((line for line in done.output.splitlines() if line.startswith("http")), "").rstrip("/")

    async def manage(self, folder: Path, *arguments: str) -> process.Finished:
        """Run the package manager in the copy of `folder`."""
        return await self.run(folder, self.manager.name, *arguments)

    async def run(self, folder: Path, program: str, *arguments: str) -> process.Finished:
        with self.log.open("a", encoding="utf-8") as log:
            log.write(f"$ cd {folder.relative_to(self.tree.top).as_posix()} && {program} {' '.join(arguments)}\n")
        if not (found := shutil.which(program, path=self.env["PATH"])):
            return process.Finished(127, f"{program}: command not found")
        cwd = self.copy_of(folder)
        done = await process.run(
            [found, *arguments], env=self.env, cwd=cwd, log=self.log, timeout=cache.INSTALL_SECONDS
        )
        cache.require_space()
        # The author knows the files by their place in the repository.
        return process.Finished(done.code, done.output.replace(str(self.top), str(self.tree.top)))

    async def add_history(self) -> None:
        """Builds ask git for the commit. This repository borrows the author's objects, and writes none of them."""
        top = self.tree.top
        if (top / ".git").exists():
            await self.run(top, "git", "clone", "--quiet", "--shared", "--bare", str(top), ".git")
            await self.run(top, "git", "config", "core.bare", "false")
            await self.run(top, "git", "read-tree", "HEAD")
        else:
            await self.run(top, "git", "init", "--quiet")

    def note(self, difference: str) -> None:
        self.notes += [difference] if difference not in self.notes else []

    def tell(self, doing: str) -> None:
        progress.show(f"  {doing}")
