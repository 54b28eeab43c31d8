"""The cache that all runs share. An entry is there whole or not at all."""

import os
import shutil
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

import platformdirs
from filelock import AsyncFileLock

from harness import process, progress
from harness.errors import Unavailable

INSTALL_SECONDS = 900


def cache_dir() -> Path:
    return Path(os.environ.get("DSH_E2E_CACHE") or platformdirs.user_cache_dir("dsh-e2e", False)).absolute()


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
                shutil.rmtree(partial, ignore_errors=True)
                try:
                    partial.mkdir()
                    await fill(partial)
                    partial.rename(folder)
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
    except OSError as error:
        raise unwritable(error) from error
    return folder


def unwritable(error: OSError) -> Unavailable:
    remedy = "free some space, or set DSH_E2E_CACHE to a folder that you can write to"
    return Unavailable("install.cache", f"cannot write to {cache_dir()}: {error}", remedy)


def find_program(name: str) -> str:
    """Find `node` or `npm`, which is a .cmd shim on Windows."""
    if found := shutil.which(name):
        return found
    raise Unavailable("install.node", f"{name} is not on PATH", "install Node.js 20 or later, which brings npm")


async def npm_install(name: str, packages: Sequence[str], *options: str) -> Path:
    """Install packages from the user's registry into the entry `name`, and give its node_modules."""

    async def fill(folder: Path) -> None:
        command = [find_program("npm"), "install", "--no-audit", "--no-fund", "--no-package-lock", *options, *packages]
        progress.show(f"Installing {' '.join(packages)} into the cache")
        (folder / "package.json").write_text('{"private": true}', encoding="utf-8")
        done = await process.run(command, env=os.environ, cwd=folder, timeout=INSTALL_SECONDS)
        if done.code != 0:
            cause = f"npm could not install {' '.join(packages)}:\n{done.output[-1500:]}"
            raise Unavailable("install.cache", cause, "run `dsh-e2e setup` where npm can reach its registry")

    return await ensure(name, fill) / "node_modules"
