"""Install released hosts into the cache: wheels with pip and npm builds with pnpm, from the user's own registries."""

import json
import os
import re
import shutil
import sys
import sysconfig
from importlib import metadata
from pathlib import Path
from typing import Any

from harness.system import cache, process, progress
from harness.system.errors import Unavailable, UsageError
from harness.system.redaction import keep_secret

DISTRIBUTION = "deepseek-harness-runtime-bin"
NPM_PACKAGE = "@deepseek-ai/dsh"
REMEDY = "run `dsh-e2e setup --dsh {}` where {} can reach its registry, or give --dsh the path of a dsh program"

NEWER_NODE_REMEDY = "put a newer Node.js first on PATH, or give --dsh a wheel version"
NO_WHEEL_REMEDY = (
    "If DSH has no wheel for this system, give every command --dsh npm:latest, which needs Node.js 22.19 or later, "
    "or --dsh with the path of a dsh program"
)


def installed_version() -> str | None:
    """None on a system that the host has no wheel for: there it is no dependency of ours."""
    return next((each.version for each in metadata.distributions(name=DISTRIBUTION)), None)


def pinned_version() -> str:
    return str(re.findall(rf"{DISTRIBUTION}==([\w.]+)", " ".join(metadata.requires("dsh-e2e") or ()))[0])


async def latest_version() -> str:
    """The newest wheel for this platform. So far every release is a pre-release."""
    done = await _pip("index", "versions", "--pre", DISTRIBUTION)
    if found := re.search(rf"^{DISTRIBUTION} \((\S+)\)", done.output, re.MULTILINE):
        return found[1]
    cause = f"pip could not say which {DISTRIBUTION} is the latest:\n{done.output[-1000:]}"
    raise Unavailable("install.host", cause, "run where pip can reach its index, or give --dsh a version")


async def install_wheel(version: str) -> Path:
    """Give the executable of this version."""

    async def fill(folder: Path) -> None:
        progress.show(f"Installing dsh {version} into the cache")
        options = ["--no-deps", "--no-compile", "--only-binary=:all:", "--no-user", f"--target={folder}"]
        done = await _pip("install", *options, f"{DISTRIBUTION}=={version}")
        # Without an installed wheel, the pinned version is our choice and no mistake of the user's.
        is_default = version == pinned_version() and not installed_version()
        if not is_default and (offered := re.search(r"\(from versions: (\d.*)\)", done.output)):
            raise UsageError(f"--dsh {version}: there is no such wheel for this platform. There are: {offered[1]}.")
        if done.code != 0:
            cause = f"pip could not install dsh {version} for {sysconfig.get_platform()}:\n{done.output[-1000:]}"
            remedy = REMEDY.format(version, "pip")
            raise Unavailable("install.host", cause, remedy if installed_version() else f"{remedy}. {NO_WHEEL_REMEDY}")

    folder = await cache.ensure(f"hosts/{version}", fill)
    # The programs beside the host have its name and a suffix, such as -rg.
    programs = [path for path in folder.glob("*/runtime/*") if path.is_file() and os.access(path, os.X_OK)]
    if not programs:
        cause = f"the wheel of dsh {version} in {folder} holds no program"
        raise Unavailable("install.host", cause, "choose another version, or delete that folder if it is damaged")
    return min(programs, key=lambda path: len(path.name))


async def _pip(*arguments: str) -> process.Finished:
    for name in ("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"):
        for password in re.findall(r"([^\s/:@]+)@", os.environ.get(name, "")):
            keep_secret(password)
    # Without `--retries`, pip takes long to say that there is no network.
    command = [sys.executable, "-P", "-m", "pip", "--disable-pip-version-check", "--no-input", "--retries=2"]
    env = {**os.environ, "PYTHONUTF8": "1", "PIP_QUIET": "0"}
    return await process.run([*command, *arguments], env=env, timeout=cache.INSTALL_SECONDS)


async def install_npm_build(version: str) -> tuple[str, str]:
    """Give the command of this version. It runs on the user's Node."""
    from harness.drivers.packages import node as packages_node

    if not re.fullmatch(r"\d+\.\d+\.\d+(-[\w.-]+)?", version, re.ASCII):
        version = await _resolve_npm_tag(version)

    async def fill(folder: Path) -> None:
        progress.show(f"Installing {NPM_PACKAGE}@{version} into the cache")
        (folder / "package.json").write_text('{"private": true}', encoding="utf-8")
        env = {**os.environ, **await packages_node.pnpm_env()}
        # npm itself needs minutes and gigabytes to resolve the host's peers. Hoisted files survive the folder's move.
        options = ["--config.node-linker=hoisted", "--ignore-scripts", "--ignore-workspace", "--reporter=append-only"]
        command = [shutil.which("pnpm", path=env["PATH"]) or "pnpm", "add", *options, f"{NPM_PACKAGE}@{version}"]
        done = await process.run(command, env=env, cwd=folder, timeout=cache.INSTALL_SECONDS)
        if f"No matching version found for {NPM_PACKAGE}@" in done.output:
            raise UsageError(f"--dsh npm:{version}: there is no such version. See `npm view {NPM_PACKAGE} versions`.")
        if done.code != 0:
            said = "\n".join(line for line in done.output.splitlines() if not line.startswith("Progress:"))
            cause = f"pnpm could not install {NPM_PACKAGE}@{version}:\n{said[-1500:]}"
            raise Unavailable("install.host", cause, REMEDY.format(f"npm:{version}", "pnpm"))

    folder = await cache.ensure(f"hosts/npm-{version}", fill)
    node = shutil.which("node", path=await packages_node.node_folder()) or cache.find_program("node")
    return node, str(folder / "node_modules" / NPM_PACKAGE / "lib" / "bin.js")


def npm_manifest(script: str) -> Any:
    """The package.json of the npm build that this script starts."""
    return json.loads((Path(script).parents[1] / "package.json").read_bytes())


async def node_version(node: str) -> tuple[int, ...]:
    found = (await process.run([node, "--version"], env=os.environ, timeout=60)).output
    return tuple(int(number) for number in re.findall(r"\d+", found)[:3])


async def require_recent_node(node: str, script: str) -> None:
    """On an older Node the host fails to import its own packages, which would look like the host's fault."""
    from harness.drivers.packages import node as packages_node

    spelled = ".".join(map(str, version := await node_version(node)))
    declared = npm_manifest(script).get("engines", {}).get("node")
    if not (await packages_node.highest_version([spelled], declared) if declared else version >= (22, 19)):
        cause = f"this npm build of DSH needs Node.js {declared or '22.19 or later'}, and {node} is v{spelled}"
        raise Unavailable("install.host", cause, NEWER_NODE_REMEDY)


async def _resolve_npm_tag(tag: str) -> str:
    from harness.drivers.packages import node as packages_node

    unknown = UsageError(f"--dsh npm:{tag}: give an exact version such as npm:0.1.5-rc.2, or a tag such as npm:latest.")
    if not re.fullmatch(r"[a-z][\w-]+", tag, re.ASCII):
        raise unknown
    command = [await packages_node.npm_program(), "view", NPM_PACKAGE, f"dist-tags.{tag}"]
    done = await process.run(command, env={**os.environ, **await packages_node.npm_env()}, timeout=120)
    if done.code != 0:
        cause = f"npm could not look up {NPM_PACKAGE}@{tag}:\n{done.output[-1000:]}"
        raise Unavailable("install.host", cause, packages_node.NETWORK_REMEDY)
    if found := re.search(r"^\d+\.\d+\.\d+[\w.-]*$", done.output, re.MULTILINE):
        return found[0]
    raise unknown
