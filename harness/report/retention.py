"""Remove old runs: only those that we wrote, and none that is still being written."""

import contextlib
import time
from pathlib import Path

from filelock import BaseFileLock, FileLock

from harness.system import folders

KEPT_RUNS = 20
MARK = ".dsh-e2e-run"
LOCK = ".dsh-e2e-run.lock"


def claim(run: Path) -> BaseFileLock:
    """Mark the folder as ours. It is safe from pruning for as long as the lock lives."""
    lock = FileLock(run / LOCK, thread_local=False)
    lock.acquire()
    # With the name in it, the mark does not hold for a renamed run. Names are in local time, which can go back.
    (run / MARK).write_text(f"{run.name} {time.time_ns()}", encoding="utf-8")
    return lock


def prune(reports: Path) -> None:
    runs = sorted((started, run) for run in reports.iterdir() if (started := _started(run)))
    for _, run in runs[:-KEPT_RUNS]:
        # Taking the lock fails while its run lives.
        with contextlib.suppress(OSError):
            FileLock(run / LOCK).acquire(blocking=False).lock.release()
            folders.remove(run)


def _started(run: Path) -> int | None:
    with contextlib.suppress(OSError, ValueError):
        name, started = (run / MARK).read_text(encoding="utf-8").split()
        if name == run.name and not run.is_symlink():
            return int(started)
    return None
