"""Which package manager a repository uses, how we get it, and how each one spells the same request."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from harness.drivers.packages.node import PNPM_VERSION
from harness.evidence.package import Manifest, section
from harness.system import cache, process, scratch
from harness.system.errors import Unavailable
from harness.system.isolation import isolated_env

LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "yarn.lock": "yarn",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
# For a repository that pins none. An empty version means the user's own.
USUAL_VERSIONS = {"npm": "", "pnpm": PNPM_VERSION, "yarn": "1", "bun": "1"}
PINNED = re.compile(r"(npm|pnpm|yarn|bun)@[\^~]?(\d+(?:\.\d+\.\d+(?:-[\w.]+)?)?)", re.ASCII)
BOUND = re.compile(r"([<>]=?|)\s*[\^~=v]*(\d{1,3})((?:\.\d+)*)\S*")
# Any line of an .npmrc but those about registries, logins and the way there.
OLD_PNPM_SETTING = re.compile(r"^(?!registry|_|.*proxy|ca\b|cafile|strict-ssl)[a-z][\w\[\]-]* *=", re.MULTILINE)
CALLED = re.compile(r"(?:^|[\s&|;(])(pnpm|yarn|bun)x?\s")


@dataclass(frozen=True)
class Manager:
    name: str
    version: str

    def __str__(self) -> str:
        return f"{self.name} {self.version}".strip()

    @property
    def major(self) -> str:
        return self.version.partition(".")[0]

    @property
    def is_berry(self) -> bool:
        """Yarn from 2 on is another program."""
        return self.name == "yarn" and self.major != "1"

    def install(self, *, scripts: bool, only: str = "") -> list[str]:
        """The lock file counts wherever it fits the manifest. `only` is the one member of a workspace that matters."""
        if self.is_berry:
            return ["install", *([] if scripts else ["--mode=skip-build"])]
        options = {
            "npm": ["--no-audit", "--no-fund", "--include=dev"],
            "pnpm": ["--no-frozen-lockfile", "--reporter=append-only"]
            + ([f"--filter={only}...", "--filter={.}"] if only else []),
            "yarn": ["--non-interactive", "--ignore-engines", "--no-progress"],
            # Through a hard link, a build that edits a dependency would edit the store.
            "bun": ["--no-progress", "--backend=copyfile"],
        }
        return ["install", *options[self.name], *([] if scripts else ["--ignore-scripts"])]

    def pack(self, folder: Path) -> list[str]:
        """With no scripts, where the manager allows that."""
        if self.is_berry:
            return ["pack", "--out", str(folder / "package.tgz")]
        if self.name == "bun":
            return ["pm", "pack", "--ignore-scripts", "--destination", str(folder)]
        # Unless forced, npm refuses a package whose `devEngines` names another manager.
        options = ["--ignore-scripts", "--force"] if self.name == "npm" else ["--config.ignore-scripts=true"]
        return ["pack", "--pack-destination", str(folder), *options]

    def settings_for(self, registry: str) -> dict[str, str]:
        if self.is_berry:
            return {
                "YARN_NPM_REGISTRY_SERVER": registry,
                "YARN_UNSAFE_HTTP_WHITELIST": urlsplit(registry).hostname or "",
            }
        return {
            "yarn": {"YARN_REGISTRY": registry, "YARN_IGNORE_ENGINES": "true"},
            "bun": {"BUN_CONFIG_REGISTRY": registry},
        }.get(self.name, {})

    async def fetch(self) -> list[Path]:
        """What must come first on PATH. Nothing for the user's npm: its folder may hold a Node that is too old."""
        if not self.version:
            return []
        package = "@yarnpkg/cli-dist" if self.is_berry else self.name
        # An install script puts the native program of bun, and of pnpm from 12 on, in place.
        needs_script = self.name == "bun" or (self.name == "pnpm" and int(self.major) >= 12)
        for _ in range(2):
            modules = await cache.npm_install(
                f"{self.name}/{self.version}", [f"{package}@{self.version}"], scripts_of=[package] * needs_script
            )
            if not (problem := await _why_it_does_not_run(self.name, modules / ".bin", is_native=needs_script)):
                return [modules / ".bin"]
            # An earlier run may have left it without that script.
            scratch.remove(modules.parent)
        raise Unavailable("install.pack", f"{self} does not run here: {problem}", "pack it yourself, and check that")


async def _why_it_does_not_run(name: str, folder: Path, *, is_native: bool) -> str:
    if not (program := shutil.which(name, path=folder)):
        return f"{folder} does not hold it"
    if not is_native:
        return ""
    home = scratch.new_folder("manager")
    try:
        done = await process.run([program, "--version"], env=isolated_env(home, home), cwd=home, timeout=60)
    except OSError as error:
        return str(error)
    return "" if done.code == 0 else done.output[-500:] or "it ended without a word"


def usual(name: str) -> Manager:
    return Manager(name, USUAL_VERSIONS[name])


def manager_of(root: Path, manifest: Manifest) -> Manager:
    """By `packageManager` or `devEngines`, else by the lock file, else by what the scripts call."""
    called = called_by(manifest)
    locked = [name for file, name in LOCK_FILES.items() if (root / file).is_file()]
    wanted = _wanted_managers(manifest)
    configured = ["pnpm"] if (root / "pnpm-workspace.yaml").is_file() else []
    likely = [each for each in locked if each in called] + locked + configured + called
    name = next(iter([each for each in likely if each in wanted] + list(wanted) + likely), "npm")
    if pinned := PINNED.match(str(manifest.get("packageManager") or f"{name}@{wanted.get(name)}")):
        return Manager(pinned[1], pinned[2])
    versions = wanted.get(name) or section(manifest, "engines").get(name, "")
    return _within(_by_its_files(name, root, manifest), versions)


def _wanted_managers(manifest: Manifest) -> dict[str, str]:
    """Those that `devEngines` allows, each with its range of versions."""
    engines = manifest.get("devEngines")
    listed = engines.get("packageManager") if isinstance(engines, dict) else None
    entries = [section({"": each}, "") for each in (listed if isinstance(listed, list) else [listed])]
    return {each["name"]: each.get("version", "") for each in entries if each.get("name") in USUAL_VERSIONS}


def _by_its_files(name: str, root: Path, manifest: Manifest) -> Manager:
    if name == "yarn" and ("__metadata:" in _start_of(root / "yarn.lock") or (root / ".yarnrc.yml").is_file()):
        return Manager("yarn", "4")
    if name == "pnpm":
        lock = _start_of(root / "pnpm-lock.yaml")
        if old_format := re.search(r"lockfileVersion: '?([56])\.", lock):
            return Manager("pnpm", {"5": "7", "6": "8"}[old_format[1]])
        # pnpm 9 and 10 write the same format as 11, which reads its settings from neither of these files.
        if "pnpm" in manifest or (OLD_PNPM_SETTING.search(_start_of(root / ".npmrc")) and not lock.startswith("---")):
            return Manager("pnpm", "10")
    return usual(name)


def _within(manager: Manager, versions: str) -> Manager:
    """The nearest major version that a range such as ">=9 <11" admits. The user's own npm stays."""
    if not manager.version:
        return manager
    for major in sorted(range(1, 100), key=lambda major: abs(major - int(manager.major))):
        if any(all(_admits(major, *bound) for bound in BOUND.findall(part)) for part in versions.split("||")):
            return manager if str(major) == manager.major else Manager(manager.name, str(major))
    return manager


def _admits(major: int, sign: str, named: str, rest: str) -> bool:
    if sign == "<":
        return major < int(named) or (major == int(named) and bool(rest.strip(".0")))
    if sign == ">":
        return major > int(named) or (major == int(named) and bool(rest))
    return {">=": major >= int(named), "<=": major <= int(named)}.get(sign, major == int(named))


def called_by(manifest: Manifest, *scripts: str) -> list[str]:
    """The package managers that these scripts call, or that any does."""
    texts = [text for name, text in section(manifest, "scripts").items() if name in scripts or not scripts]
    return list(dict.fromkeys(name for text in texts for name in CALLED.findall(text)))


def _start_of(file: Path) -> str:
    if not file.is_file():
        return ""
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        return text.read(10_000)
