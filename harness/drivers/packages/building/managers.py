"""Which package manager a repository uses, how we get it, and how each one spells the same request."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from harness.drivers.packages.node import PNPM_VERSION
from harness.evidence.package import Manifest, section
from harness.system import cache
from harness.system.errors import Unavailable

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
            "bun": ["--no-progress"],
        }
        return ["install", *options[self.name], *([] if scripts else ["--ignore-scripts"])]

    def pack(self, folder: Path) -> list[str]:
        if self.name == "yarn":
            return ["pack", "--out" if self.is_berry else "--filename", str(folder / "package.tgz")]
        if self.name == "bun":
            return ["pm", "pack", "--destination", str(folder)]
        # Unless forced, npm refuses a package whose `devEngines` names another manager.
        return ["pack", "--pack-destination", str(folder), *(["--force"] if self.name == "npm" else [])]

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
        modules = await cache.npm_install(f"{self.name}/{self.version}", [f"{package}@{self.version}"])
        if not shutil.which(self.name, path=modules / ".bin"):
            raise Unavailable("install.pack", f"{modules} holds no {self.name}", f"delete {modules.parent}")
        return [modules / ".bin"]


def usual(name: str) -> Manager:
    return Manager(name, USUAL_VERSIONS[name])


def manager_of(root: Path, manifest: Manifest) -> Manager:
    """By `packageManager`, else by the lock file, else by what the scripts call."""
    engines = manifest.get("devEngines")
    wanted = section(engines, "packageManager") if isinstance(engines, dict) else {}
    if pinned := PINNED.match(str(manifest.get("packageManager") or f"{wanted.get('name')}@{wanted.get('version')}")):
        return Manager(pinned[1], pinned[2])
    called = called_by(manifest)
    locked = [name for file, name in LOCK_FILES.items() if (root / file).is_file()]
    configured = ["pnpm"] if (root / "pnpm-workspace.yaml").is_file() else []
    name = next(iter([each for each in locked if each in called] + locked + configured + called), "npm")
    if name == "yarn" and ("__metadata:" in _start_of(root / "yarn.lock") or (root / ".yarnrc.yml").is_file()):
        return Manager("yarn", "4")
    if name == "pnpm":
        lock_format = re.search(r"lockfileVersion: '?([56])\.", _start_of(root / "pnpm-lock.yaml"))
        # pnpm 11 reads neither these formats nor settings in package.json.
        if lock_format or "pnpm" in manifest:
            return Manager("pnpm", {"5": "7", "6": "8"}[lock_format[1]] if lock_format else "10")
    return usual(name)


def called_by(manifest: Manifest, *scripts: str) -> list[str]:
    """The package managers that these scripts call, or that any does."""
    texts = [text for name, text in section(manifest, "scripts").items() if name in scripts or not scripts]
    return list(dict.fromkeys(name for text in texts for name in CALLED.findall(text)))


def _start_of(file: Path) -> str:
    if not file.is_file():
        return ""
    with file.open(encoding="utf-8", errors="replace") as text:
        return text.read(1000)
