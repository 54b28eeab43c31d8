"""The user's Node and npm, and our pnpm, with the user's registry settings but not the user's home."""

import os
import re
import shutil
from pathlib import Path

from harness.system import cache, process
from harness.system.errors import Unavailable
from harness.system.redaction import keep_secret, keep_secrets_in

# The newest line that runs on Node 20.
PNPM_VERSION = "10.34.10"
NETWORK_VARIABLES = re.compile(
    r"npm_config_.+|(https?|no|all)_proxy|node_extra_ca_certs|ssl_cert_(file|dir)|git_ssl_cainfo", re.IGNORECASE
)
# `npm run` exports these for its own project, and they would send us there.
PROJECT_SETTINGS = re.compile(r"npm_config_(local_prefix|cache|workspaces?|global|dry_run|json)", re.IGNORECASE)
NETWORK_FAILURE = re.compile(
    r"\b(ENOTFOUND|EAI_AGAIN|ECONN\w+|ENETUNREACH|EHOSTUNREACH|E\w*TIME(D)?OUT|ERR_SOCKET_TIMEOUT|ENOTCACHED"
    r"|ERR_PNPM_(META_FETCH_FAIL|NO_OFFLINE_\w+|FETCH_(40[137]|429|5\d\d))|E40[137]|E429|E5\d\d|ENEEDAUTH"
    r"|\w*CERT_\w+|UNABLE_TO_\w+)\b"
)
NETWORK_REMEDY = "check the registry, login and proxy in your npm settings (`npm config list`)"

_node_folders: dict[str, Path] = {}


async def install_pnpm() -> Path:
    """Put the pinned pnpm into the cache, unless it is there, and give the folder of its command."""
    return await cache.npm_install(f"pnpm/{PNPM_VERSION}", [f"pnpm@{PNPM_VERSION}"], "--ignore-scripts") / ".bin"


async def node_folder() -> Path:
    """Where Node really is. A version manager's shim would not find it from an isolated home."""
    node = cache.find_program("node")
    if node not in _node_folders:
        done = await process.run([node, "-p", "process.execPath"], env=os.environ, timeout=60)
        if done.code != 0 or not done.output:
            raise Unavailable("install.node", f"{node} does not run: {done.output[-500:]}", "repair Node.js")
        _node_folders[node] = Path(done.output.splitlines()[-1]).parent
    return _node_folders[node]


async def npm_program() -> str:
    return shutil.which("npm", path=await node_folder()) or cache.find_program("npm")


async def npm_env(*first_on_path: Path) -> dict[str, str]:
    """What to add to an isolated environment so that npm and pnpm run and reach the user's registry."""
    path = os.pathsep.join(map(str, [*first_on_path, await node_folder(), os.environ.get("PATH", "")]))
    # By default both retry for over a minute before they say that there is no network.
    patience = {"npm_config_fetch_retry_mintimeout": "500", "npm_config_fetch_retry_maxtimeout": "2000"}
    return patience | registry_settings() | {"PATH": path, "npm_config_update_notifier": "false"}


def registry_settings() -> dict[str, str]:
    settings = {
        name.lower() if name.upper().startswith("NPM_CONFIG_") and "/" not in name else name: value
        for name, value in os.environ.items()
        if NETWORK_VARIABLES.fullmatch(name) and not PROJECT_SETTINGS.fullmatch(name)
    }
    npmrc = Path(settings.get("npm_config_userconfig") or Path.home() / ".npmrc").absolute()
    text = npmrc.read_text(encoding="utf-8", errors="replace") if npmrc.is_file() else ""
    for secret in re.findall(r"_(?:authToken|auth|password)\s*=\s*\"?([^\s\"]+)", text):
        keep_secret(secret)
    settings |= {name: os.environ[name] for name in re.findall(r"\$\{(\w+)", text) if name in os.environ}
    keep_secrets_in(settings)
    return settings | {"npm_config_userconfig": str(npmrc)}


async def pnpm_env() -> dict[str, str]:
    """One store serves all runs, so that a plugin's dependencies are downloaded once."""
    return await npm_env(await install_pnpm()) | {
        "npm_config_store_dir": str(cache.cache_dir() / "pnpm" / "store"),
        "npm_config_cache_dir": str(cache.cache_dir() / "pnpm" / "metadata"),
        "npm_config_prefer_offline": "true",
        # Through a hard link, a plugin that edits its own files would edit the store.
        "npm_config_package_import_method": "clone-or-copy",
    }
