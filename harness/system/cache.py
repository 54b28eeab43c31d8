"""The cache that all runs share. An entry is there whole or not at all."""

import contextlib
import errno
import json
import os
import shutil
import time
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

import platformdirs
from filelock import AsyncFileLock

from harness.system import folders, process, progress
from harness.system.errors import Unavailable
from harness.system.redaction import redact

DOWNLOADS_VARIABLE = "DSH_E2E_DOWNLOADS"
INSTALL_SECONDS = 900
# A host's first boot unpacks 83 MB, and on a full disk it fails with errors that name another cause.
LEAST_FREE_MB = 150
SPACE_REMEDY = "free some space, or set DSH_E2E_CACHE to a folder that you can write to"


def cache_dir() -> Path:
    return Path(os.environ.get("DSH_E2E_CACHE") or platformdirs.user_cache_dir("dsh-e2e", False)).absolute()


def downloads_dir() -> Path:
    """Where package managers keep what plugins depend on."""
    return Path(os.environ.get(DOWNLOADS_VARIABLE) or cache_dir())


async def ensure(name: str, fill: Callable[[Path], Awaitable[None]]) -> Path:
    """Give the entry's folder, having `fill` write it first if it is missing. The folder moves afterwards."""
    folder = cache_dir() / name
    if folder.is_dir():
        return folder
    partial = folder.with_name(f"{folder.name}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        async with AsyncFileLock(folder.with_name(f"{folder.name}.lock")):
            if not folder.is_dir():
                folders.remove(partial)
                try:
                    require_space()
                    partial.mkdir()
                    await fill(partial)
                    # An installer that ran out of space may still report success.
                    require_space()
                    partial.rename(folder)
                finally:
                    folders.remove(partial)
    except OSError as error:
        raise unwritable(error) from error
    return folder


def unwritable(error: OSError) -> Unavailable:
    return Unavailable("install.cache", f"cannot write to {cache_dir()}: {error}", SPACE_REMEDY)


def lack_of_space() -> str:
    """Says so if the disk that holds the cache, and so the hosts' homes, is too full to trust a result."""
    with contextlib.suppress(OSError):
        if (free := shutil.disk_usage(cache_dir()).free >> 20) < LEAST_FREE_MB:
            return f"the disk of {cache_dir()} has {free} MB free, and a run needs {LEAST_FREE_MB}"
    return ""


def require_space() -> None:
    if cause := lack_of_space():
        raise Unavailable("install.cache", cause, SPACE_REMEDY)


def find_program(name: str) -> str:
    """Find `node` or `npm`, which is a .cmd shim on Windows."""
    if found := shutil.which(name):
        return found
    raise Unavailable("install.node", f"{name} is not on PATH", "install Node.js 20 or later, which brings npm")


async def npm_install(name: str, packages: Sequence[str], *, scripts_of: Sequence[str] = ()) -> Path:
    """Install packages from the user's registry into the entry `name`, and give its node_modules.

    Only the packages in `scripts_of` need their install scripts, which npm 12 runs only where they are named.
    """
    options = ("--ignore-scripts=false", "--include=optional") if scripts_of else ("--ignore-scripts",)
    manifest = {"private": True, "allowScripts": dict.fromkeys(scripts_of, True)}

    async def fill(folder: Path) -> None:
        command = [find_program("npm"), "install", "--no-audit", "--no-fund", "--no-package-lock", *options, *packages]
        progress.show(f"Installing {' '.join(packages)} into the cache")
        (folder / "package.json").write_text(json.dumps(manifest), encoding="utf-8")
        done = await process.run(command, env=os.environ, cwd=folder, timeout=INSTALL_SECONDS)
        # npm only warns of the files that did not fit.
        if "ENOSPC" in done.output:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if done.code != 0 or not (folder / "node_modules").is_dir():
            cause = f"npm could not install {' '.join(packages)}:\n{redact(done.output)[-1500:]}"
            raise Unavailable("install.cache", cause, "run `dsh-e2e setup` where npm can reach its registry")

    return await ensure(name, fill) / "node_modules"


def keep_recent(used: Path, most: int) -> None:
    """Mark this entry as used now, and remove those beside it that are not among the `most` used last."""
    with contextlib.suppress(OSError):
        os.utime(used)
        entries = [entry for entry in used.parent.iterdir() if entry.is_dir() and not entry.suffix]
        for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime)[:-most]:
            # Another run may still be reading it.
            if entry.stat().st_mtime < time.time() - INSTALL_SECONDS:
                shutil.rmtree(entry.rename(entry.with_suffix(".partial")), ignore_errors=True)
                entry.with_suffix(".lock").unlink(missing_ok=True)
