"""The copy in which a build runs, with its package manager, its environment and its log."""

import shutil
from pathlib import Path

from harness.drivers.packages.building.managers import Manager, usual
from harness.drivers.packages.building.mirror import Mirror
from harness.drivers.packages.building.tree import Tree
from harness.drivers.packages.node import npm_env, npm_program, with_store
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
# A user's `ignore-scripts` is meant for dependencies, but would also skip the `prebuild` of the plugin's own `build`.
OWN_SCRIPTS = dict.fromkeys(("npm_config_ignore_scripts", "pnpm_config_ignore_scripts"), "false")
# With `prefer-offline`, npm never renews its list of a package's versions. Without a network it uses its cache anyway.
FOR_NPM = {"npm_config_loglevel": "error", "npm_config_prefer_offline": "false"}
YARN_SPELLINGS = {"NODE_EXTRA_CA_CERTS": "YARN_HTTPS_CA_FILE_PATH", "HTTPS_PROXY": "YARN_HTTPS_PROXY"}


class Site:
    """`notes` tell the author where this build differs from theirs."""

    def __init__(self, tree: Tree, work: Path) -> None:
        self.tree = tree
        self.work = work
        self.mirror = Mirror(tree, work)
        self.top = self.copy_of(tree.top)
        self.log = work / "build.log"
        self.manager = usual("npm")
        self.notes: list[str] = []
        self.env: dict[str, str] = {}
        self._on_path: list[Path] = []

    def copy_of(self, path: Path) -> Path:
        return self.mirror.copy_of(path)

    async def open(self) -> None:
        self.log.touch()
        await self.mirror.add(self.tree.files)
        for place in self.tree.too_large:
            self.note(f"{place}, which the plugin links to, is too large to copy, so the build did without it")
        settings = await npm_env() | SETTINGS
        # A build may change its settings, as `npm config set` does.
        settings["npm_config_userconfig"] = str(shutil.copy(settings["npm_config_userconfig"], self.work))
        settings["npm_config_globalconfig"] = str(self.work / "global" / "npmrc")
        stores = {
            "npm_config_cache": "npm/store",
            "YARN_GLOBAL_FOLDER": "yarn/berry",
            "BUN_INSTALL_CACHE_DIR": "bun/store",
        }
        self.env = isolated_env(self.work / "user", self.work / "tmp") | with_store(settings)
        self.env |= {name: str(cache.downloads_dir() / place) for name, place in stores.items()}
        self.env |= {"DSH_HOME": str(self.work / "dsh"), "GIT_CEILING_DIRECTORIES": str(self.work)}
        # `npm link` and `npm install -g` would otherwise write among the user's own programs.
        self.env |= {"npm_config_prefix": str(self.work / "global")}

    async def use(self, pinned: Manager) -> None:
        """A mirror may lack the pinned version, where another of the same major does the same job."""
        self.manager = pinned
        try:
            await self._put_on_path(pinned)
        except Unavailable:
            default = usual(pinned.name)
            self.manager = default if default.major in (pinned.major, "") else Manager(pinned.name, pinned.major)
            if self.manager == pinned:
                raise
            await self._put_on_path(self.manager)
            self.note(f"{pinned} could not be fetched, so {self.manager} did its job")
        if self.manager.is_berry:
            self.env |= {ours: self.env[theirs] for theirs, ours in YARN_SPELLINGS.items() if theirs in self.env}
        else:
            self.env["YARN_CACHE_FOLDER"] = str(cache.downloads_dir() / "yarn" / "store")

    async def provide(self, name: str) -> None:
        """Put another package manager on PATH, because a script calls it."""
        if name != self.manager.name:
            await self._put_on_path(usual(name))

    async def _put_on_path(self, manager: Manager) -> None:
        self._on_path += await manager.fetch()
        self.env["PATH"] = (await npm_env(*self._on_path))["PATH"]

    async def registry(self) -> str:
        """The user's registry. Yarn and bun do not find it by themselves from an isolated home."""
        ask = [await npm_program(), "config", "get", "registry"]
        done = await process.run(ask, env=self.env, cwd=self.work, timeout=60)
        return next((line for line in done.output.splitlines() if line.startswith("http")), "").rstrip("/")

    async def run(self, folder: Path, program: str, *arguments: str) -> process.Finished:
        """Run a program in the copy of `folder`."""
        with self.log.open("a", encoding="utf-8") as log:
            log.write(f"$ cd {folder.relative_to(self.tree.top).as_posix()} && {program} {' '.join(arguments)}\n")
        if not (found := shutil.which(program, path=self.env["PATH"])):
            return process.Finished(127, f"{program}: command not found")
        env = self.env | (FOR_NPM if program == "npm" else {}) | (OWN_SCRIPTS if arguments[0] == "run" else {})
        done = await process.run(
            [found, *arguments], env=env, cwd=self.copy_of(folder), log=self.log, timeout=cache.INSTALL_SECONDS
        )
        cache.require_space()
        return process.Finished(done.code, self.mirror.in_authors_terms(done.output))

    async def add_history(self) -> None:
        """Builds ask git for the commit. This repository shares no file with the author's, and cannot push there."""
        top = self.tree.top
        if (top / ".git").exists():
            await self.run(top, "git", "clone", "--quiet", "--bare", "--no-hardlinks", "--dissociate", str(top), ".git")
        await self.run(top, "git", "init", "--quiet")
        if (top / ".git").exists():
            await self.run(top, "git", "config", "core.bare", "false")
            await self.run(top, "git", "config", "remote.origin.url", str(self.top))
            await self.run(top, "git", "read-tree", "HEAD")

    def note(self, difference: str) -> None:
        self.notes += [difference] if difference not in self.notes else []

    def tell(self, doing: str) -> None:
        progress.show(f"  {doing}")
