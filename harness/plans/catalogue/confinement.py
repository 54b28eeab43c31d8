"""Run a command with a folder of its own, and end it when it takes too long or fills that folder."""

import asyncio
import contextlib
import os
import shutil
from pathlib import Path

from harness.plans.catalogue.job import Job
from harness.system import cache, process, scratch

LOOK_SECONDS = 0.25
# Of the free space, so that the other workers keep theirs.
LARGEST_SHARE = 4


async def run_confined(command: process.Command, job: Job) -> tuple[process.Finished, str]:
    """Also gives the limit that it passed, if it was ended for that."""
    folder = scratch.new_folder("one")
    most_bytes = min(job.most_megabytes << 20, shutil.disk_usage(folder).free // LARGEST_SHARE)
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    env |= {scratch.FOLDER_VARIABLE: str(folder)}
    env |= {} if job.keeps_downloads else {cache.DOWNLOADS_VARIABLE: str(folder / "downloads")}
    started = await process.Process.start(command, env=env)
    exited, filled = asyncio.ensure_future(started.exited()), asyncio.ensure_future(_filled(folder, most_bytes))
    try:
        await asyncio.wait([exited, filled], timeout=job.most_minutes * 60, return_when=asyncio.FIRST_COMPLETED)
        if exited.done():
            limit = ""
        elif filled.done():
            limit = f"its folder grew past {most_bytes >> 20} MB (--max-disk-mb)"
        else:
            limit = f"it took more than {job.most_minutes:g} minutes (--max-minutes)"
        if limit:
            # It then writes what it has found.
            await started.stop()
    finally:
        exited.cancel()
        filled.cancel()
        await started.kill()
        scratch.remove(folder)
    return process.Finished(started.returncode, started.tail()), limit


async def _filled(folder: Path, most_bytes: int) -> None:
    """Measuring a node_modules is slow, so do it only after the disk has lost a part of the limit."""
    most_free = shutil.disk_usage(folder).free
    while True:
        await asyncio.sleep(LOOK_SECONDS)
        free = shutil.disk_usage(folder).free
        if most_free - free > most_bytes // 8:
            if await asyncio.to_thread(size_of, folder) > most_bytes:
                return
            most_free = free
        most_free = max(most_free, free)


def size_of(folder: Path) -> int:
    size = 0
    for parent, _, files in os.walk(folder):
        for name in files:
            with contextlib.suppress(OSError):
                status = Path(parent, name).lstat()
                # pnpm links each file from its store.
                size += status.st_size // max(status.st_nlink, 1)
    return size
