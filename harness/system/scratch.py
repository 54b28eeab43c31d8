"""Temporary folders of this run.

They live in the cache because the host's sandbox hides the system's temporary folder from tools. A run holds a lock
on its folder, so the next run can tell the folder of a killed run from that of a living one.
"""

import atexit
import contextlib
import functools
import os
import stat
import tempfile
from pathlib import Path

from filelock import BaseFileLock, FileLock

from harness.system import reaper
from harness.system.cache import cache_dir, require_space, unwritable
from harness.system.folders import remove

__all__ = ["new_folder", "remove"]
# A run that starts this one, as for one plugin among many, names a folder that it watches and removes itself.
FOLDER_VARIABLE = "DSH_E2E_SCRATCH"


def new_folder(prefix: str) -> Path:
    try:
        # This comes first, because it frees the space of killed runs.
        run_folder = _run_folder()
        require_space()
        return Path(tempfile.mkdtemp(prefix=f"{prefix}-", dir=run_folder)).resolve()
    except OSError as error:
        raise unwritable(error) from error


@functools.cache
def _run_folder() -> Path:
    if given := os.environ.get(FOLDER_VARIABLE):
        atexit.register(reaper.release)
        return Path(given)
    root = cache_dir() / "homes"
    root.mkdir(parents=True, exist_ok=True)
    for path in root.glob("run-*.lock"):
        # Taking the lock fails while its run lives.
        with contextlib.suppress(OSError):
            lock = FileLock(path)
            lock.acquire(blocking=False)
            _give_up(lock)
    folder = root / f"run-{os.urandom(4).hex()}"
    own = FileLock(folder.with_suffix(".lock"), thread_local=False)
    own.acquire()
    folder.mkdir(mode=stat.S_IRWXU)
    atexit.register(_give_up, own)
    atexit.register(reaper.release)
    return folder


def _give_up(lock: BaseFileLock) -> None:
    path = Path(lock.lock_file)
    remove(path.with_suffix(""))
    lock.release()
    with contextlib.suppress(OSError):
        path.unlink()
