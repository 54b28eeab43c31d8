"""Node, the user's npm and our pnpm, with the user's registry settings but not the user's home."""

import importlib.util
import json
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from harness.drivers.packages.npm_settings import registry_settings
from harness.system import cache, process, scratch
from harness.system.errors import Unavailable

# The one that the host's wheel fetches for its users.
PNPM_VERSION = "11.28.5"
# What the host asks of its plugins' authors. pnpm 11 and today's bundlers do not start on Node 20.
RECENT_NODE = (22, 19)
NETWORK_FAILURE = re.compile(
    r"\b(ENOTFOUND|EAI_AGAIN|ECONN\w+|ENETUNREACH|EHOSTUNREACH|E\w*TIME(D)?OUT|ERR_SOCKET_TIMEOUT|ENOTCACHED"
    r"|ERR_PNPM_(META_FETCH_FAIL|NO_OFFLINE_\w+|FETCH_(40[137]|429|5\d\d))|E40[137]|E429|E5\d\d|ENEEDAUTH"
    r"|\w*CERT_\w+|UNABLE_TO_\w+|request to \S+ failed)\b"
)
NETWORK_REMEDY = "check the registry, login and proxy in your npm settings (`npm config list`)"

_nodes: dict[str, tuple[Path, tuple[int, ...]]] = {}


async def install_pnpm() -> Path:
    """Put the pinned pnpm into the cache, unless it is there, and give the folder of its command."""
    return await cache.npm_install(f"pnpm/{PNPM_VERSION}", [f"pnpm@{PNPM_VERSION}"]) / ".bin"


async def node_folder() -> Path:
    """Where the user's Node really is. A version manager's shim would not find it from an isolated home."""
    return (await _users_node())[0]


async def recent_node_folder() -> Path:
    """That of the user's Node or, if it is too old, of the one that comes with Playwright."""
    folder, version = await _users_node()
    return (version < RECENT_NODE and playwrights_node_folder()) or folder


def playwrights_node_folder() -> Path | None:
    playwright = importlib.util.find_spec("playwright")
    return Path(playwright.origin).with_name("driver") if playwright and playwright.origin else None


async def _users_node() -> tuple[Path, tuple[int, ...]]:
    node = cache.find_program("node")
    if node not in _nodes:
        ask = [node, "-p", "[process.versions.node, process.execPath].join()"]
        done = await process.run(ask, env=os.environ, timeout=60)
        if done.code != 0 or not (said := re.search(r"^(\d+)\.(\d+)[^,]*,(.+)$", done.output, re.MULTILINE)):
            raise Unavailable("install.node", f"{node} does not run: {done.output[-500:]}", "repair Node.js")
        _nodes[node] = Path(said[3]).parent, (int(said[1]), int(said[2]))
    return _nodes[node]


async def npm_program() -> str:
    return shutil.which("npm", path=await node_folder()) or cache.find_program("npm")


async def highest_version(versions: Sequence[str], wanted: str) -> str:
    """The highest of these in a range, or "". npm's own library decides."""
    npm = Path(await npm_program()).resolve()
    (question := scratch.new_folder("versions") / "question.json").write_text(
        json.dumps([versions, wanted]), encoding="utf-8"
    )
    # npm's command is a link into its package or, on Windows, stands beside it.
    script = """const [question, ...paths] = process.argv.slice(1)
        const semver = require(require.resolve('semver', { paths }))
        console.log(semver.maxSatisfying(...require(question), { loose: true }) ?? '')"""
    node = shutil.which("node", path=await node_folder()) or cache.find_program("node")
    ask: process.Command = [node, "-e", script, question, npm.parent, npm.parent / "node_modules" / "npm"]
    if (done := await process.run(ask, env=os.environ, timeout=60)).code != 0:
        raise Unavailable("install.node", f"npm's semver does not run: {done.output[-500:]}", "name a tag instead")
    return next((line for line in done.output.splitlines() if line in versions), "")


async def npm_env(*first_on_path: Path) -> dict[str, str]:
    """What to add to an isolated environment so that npm and pnpm run and reach the user's registry."""
    folders = [*first_on_path, await recent_node_folder(), await node_folder(), os.environ.get("PATH", "")]
    path = os.pathsep.join(map(str, dict.fromkeys(folders)))
    # By default both retry for over a minute before they say that there is no network.
    patience = {"npm_config_fetch_retry_mintimeout": "500", "npm_config_fetch_retry_maxtimeout": "2000"}
    return patience | registry_settings() | {"PATH": path, "npm_config_update_notifier": "false"}


async def pnpm_env() -> dict[str, str]:
    # pnpm keeps its compiled code in the temporary folder, which is new in each home.
    compiled = {"NODE_COMPILE_CACHE": str(cache.downloads_dir() / "pnpm" / "compiled")}
    return with_store(await npm_env(await install_pnpm())) | compiled


def with_store(env: dict[str, str]) -> dict[str, str]:
    """One store serves all runs, so that a plugin's dependencies are downloaded once."""
    env = env | {
        "npm_config_store_dir": str(cache.downloads_dir() / "pnpm" / "store"),
        "npm_config_cache_dir": str(cache.downloads_dir() / "pnpm" / "metadata"),
        "npm_config_prefer_offline": "true",
        # Through a hard link, a plugin that edits its own files would edit the store.
        "npm_config_package_import_method": "clone-or-copy",
    }
    # From 11 on, pnpm reads its settings under a prefix of its own.
    return {f"p{name}": value for name, value in env.items() if name.startswith("npm_config_")} | env
