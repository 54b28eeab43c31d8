"""Find and end whole process trees, also after the harness itself was killed.

Run as a program, this reads "PID START_TIME" lines until its stdin closes, which happens however the harness ends.
It then kills those processes, all that carry the run's mark, and their descendants.
In an xdist worker it also ends the worker when the controller dies, which xdist itself does only after many seconds.
"""

import contextlib
import functools
import itertools
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable

import psutil

# Not DSH_*: the host removes such variables from what it starts.
RUN_VARIABLE = "E2E_HARNESS_RUN"
RUN_MARK = os.urandom(5).hex()
MARK_DIGITS = 15

_started = itertools.count()
_leaders: list[str] = []


def alive(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def new_mark() -> str:
    """The mark of one program. It starts with the run's."""
    return f"{RUN_MARK}{next(_started):0{MARK_DIGITS - len(RUN_MARK)}x}"


def stamp(mark: str) -> Callable[[], None] | None:
    """What a new process calls to take on a mark that its descendants keep, whatever environment they are given.

    It is the limit on file locks, which Linux hands down and no longer enforces.
    """
    if sys.platform == "linux":
        import resource

        if (hard := resource.getrlimit(psutil.RLIMIT_LOCKS)[1]) == resource.RLIM_INFINITY:
            return functools.partial(resource.setrlimit, psutil.RLIMIT_LOCKS, (int(mark, 16), hard))
    return None


def _carries(process: psutil.Process, variable: str, mark: str) -> bool:
    if sys.platform == "linux" and f"{process.rlimit(psutil.RLIMIT_LOCKS)[0]:0{MARK_DIGITS}x}".startswith(mark):
        return True
    return process.environ().get(variable) == mark


def family(roots: Iterable[psutil.Process], variable: str, mark: str) -> set[psutil.Process]:
    """The living roots, the processes that inherited the mark, and the descendants of both."""
    found = set(roots)
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error, OSError):
            if _carries(process := psutil.Process(pid), variable, mark):
                found.add(process)
    descendants: set[psutil.Process] = set()
    # Each search reads every process, so none is made below one that has been covered. Parents mostly come first.
    for process in sorted(found, key=lambda process: process.pid):
        if process not in descendants:
            with contextlib.suppress(psutil.Error):
                descendants.update(process.children(recursive=True))
    return set(filter(alive, found | descendants))


def kill_family(roots: Iterable[psutil.Process], variable: str, mark: str) -> set[psutil.Process]:
    killed: set[psutil.Process] = set()
    # A process may start another between our look and our signal.
    while fresh := family({*roots, *killed}, variable, mark) - killed:
        for process in fresh:
            with contextlib.suppress(psutil.Error):
                process.kill()
        killed |= fresh
    return killed


@functools.cache
def _reaper() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", __file__, RUN_MARK, *_leaders],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        # Out of reach of the Ctrl-C or the group kill that ends the harness.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def follow(controller: int) -> None:
    """Have this process end with that ancestor. A worker on another machine has no such ancestor."""
    if not _leaders and controller in (parent.pid for parent in psutil.Process().parents()):
        _leaders.extend([str(controller), str(os.getpid())])


def arm() -> dict[str, str]:
    """Start the reaper, and give the environment that puts a new process in its care."""
    _reaper()
    return {RUN_VARIABLE: RUN_MARK}


def watch(process: psutil.Process) -> None:
    """Name a process as well: Chromium overwrites the environment that others can see."""
    if pipe := _reaper().stdin:
        with contextlib.suppress(OSError):
            pipe.write(f"{process.pid} {process.create_time()}\n".encode())


def release() -> None:
    """End all that is still running now, as the harness's exit would."""
    if _reaper.cache_info().currsize:
        _reaper().communicate()
        _reaper.cache_clear()


def _end_with(controller: psutil.Process, worker: psutil.Process) -> None:
    # A zombie is dead too, which `wait` alone does not see.
    while alive(controller):
        with contextlib.suppress(psutil.Error):
            controller.wait(1)
    with contextlib.suppress(psutil.Error):
        worker.kill()


def main() -> None:
    roots = []
    with contextlib.suppress(psutil.Error):
        if pair := [psutil.Process(int(pid)) for pid in sys.argv[2:]]:
            threading.Thread(target=_end_with, args=pair, daemon=True).start()
    for pid, started in map(str.split, sys.stdin):
        with contextlib.suppress(psutil.Error):
            # The start time tells our process from a later one with the same id.
            if abs((process := psutil.Process(int(pid))).create_time() - float(started)) < 1:
                roots.append(process)
    kill_family(roots, RUN_VARIABLE, sys.argv[1])


if __name__ == "__main__":
    main()
