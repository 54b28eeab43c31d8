"""Leave a shared host as a plan found it."""

import contextlib
import stat
from collections.abc import Iterator
from pathlib import Path

from harness.drivers.host.home import write_files
from harness.drivers.rig import Rig
from harness.system.errors import UsageError
from harness.system.placeholders import fill
from harness.system.waiting import Timeouts


@contextlib.contextmanager
def deadlines(rig: Rig, timeouts: Timeouts | None) -> Iterator[None]:
    before, rig.timeouts = rig.timeouts, timeouts or rig.timeouts
    try:
        yield
    finally:
        rig.timeouts = before


@contextlib.contextmanager
def own_workspace(rig: Rig) -> Iterator[None]:
    """A file that one plan's tools wrote must not answer the next one's expectation."""
    before = _contents(rig.home.workspace)
    yield
    try:
        _restore(rig, before)
    except (OSError, UsageError):
        rig.altered = True


def _restore(rig: Rig, before: dict[Path, int | None]) -> None:
    root = rig.home.workspace
    now = _contents(root)
    for path in sorted(now.keys() - before.keys(), reverse=True):
        if now[path] is None:
            path.rmdir()
        else:
            path.unlink()
    changed = {path.relative_to(root).as_posix() for path in before if now.get(path, 0) != before[path]}
    seeded = {name: content for name, content in rig.profile.workspace.items() if name in changed}
    write_files(root, fill(seeded, rig.placeholders))
    # A repository's own files cannot be put back.
    rig.altered |= bool(rig.profile.git and changed - seeded.keys())


def _contents(root: Path) -> dict[Path, int | None]:
    """Each file with the time of its last change, and each folder with None."""
    contents: dict[Path, int | None] = {}
    for path in root.rglob("*"):
        with contextlib.suppress(FileNotFoundError):
            status = path.lstat()
            contents[path] = None if stat.S_ISDIR(status.st_mode) else status.st_mtime_ns
    return contents
