"""Notice a save."""

import contextlib
import os
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness.drivers.packages.building.listing import Listing
from harness.drivers.packages.building.project import Project
from harness.drivers.packages.workspace import plugins_in
from harness.system.errors import UsageError
from harness.system.paths import REPORTS
from harness.system.waiting import until

SKIPPED_FOLDERS = {"node_modules", "__pycache__", REPORTS}
# Editors and Python write to these without any save.
TOOLS_FOLDERS = {".idea", ".vs", "__pycache__"}
# Logs, and what editors write beside the file that is being edited.
SKIPPED_ENDINGS = (".log", ".swp", ".swx", ".tmp", "~", ".DS_Store")
# An editor or a formatter may write several times for one save.
QUIET_SECONDS = 0.1
# So the look at all of a build's files takes a tenth of the time at most.
PAUSE_PER_LOOK = 9

Snapshot = dict[str, tuple[object, ...]]


class Files:
    """It polls, which works on network drives and in containers.

    Of a plugin among the places, it watches all that its build may read, libraries and settings included.
    """

    def __init__(self, places: Iterable[Path], skipped: Iterable[Path]) -> None:
        self._places = {place.resolve() for place in places}
        self._skipped = {str(path.resolve()) for path in skipped}
        self._next_look = 0.0
        self._seen = self._snapshot()

    @property
    def changed(self) -> bool:
        return bool(_names_in(self._snapshot().items() ^ self._seen.items()))

    async def saved(self) -> None:
        await until(self._seems_changed, float("inf"))

    async def take_up(self) -> list[str]:
        """Wait until the writing has ended, and give the files that differ from the last time."""
        before, self._seen = self._seen, self._snapshot()
        while await until(lambda: self.changed, QUIET_SECONDS):
            self._seen = self._snapshot()
        return _names_in(before.items() ^ self._seen.items())

    def _seems_changed(self) -> bool:
        """A look at a large node_modules is slow, so between two of them only the places themselves are looked at."""
        if time.monotonic() >= self._next_look:
            return self.changed
        return bool(_names_in(self._in_places().items() - self._seen.items()))

    def _snapshot(self) -> Snapshot:
        started = time.monotonic()
        found = self._read_by_builds() | self._in_places()
        self._next_look = (now := time.monotonic()) + (now - started) * PAUSE_PER_LOOK
        return found

    def _in_places(self) -> Snapshot:
        found: Snapshot = {}
        for name in self._names():
            with contextlib.suppress(OSError):
                status = Path(name).stat()
                found[name] = status.st_mtime_ns, status.st_size
        return found

    def _read_by_builds(self) -> Snapshot:
        stamps: Listing = {}
        for place in filter(Path.is_dir, self._places):
            # A manifest that is broken now is seen among the places once it is mended.
            with contextlib.suppress(UsageError, OSError):
                for plugin in plugins_in(place):
                    stamps |= Project.at(plugin).tree().stamps()
        skipped = tuple(f"{folder}{os.sep}" for folder in self._skipped)
        return {
            name: entry
            for path, entry in stamps.items()
            if not ((name := str(path)).endswith(SKIPPED_ENDINGS) or name.startswith(skipped))
            and TOOLS_FOLDERS.isdisjoint(path.parts)
        }

    def _names(self) -> Iterator[str]:
        for place in self._places:
            if not place.is_dir():
                yield str(place)
            for parent, folders, files in os.walk(place):
                folders[:] = [name for name in folders if self._is_watched(Path(parent, name))]
                yield from (str(Path(parent, name)) for name in files if not name.endswith(SKIPPED_ENDINGS))

    def _is_watched(self, folder: Path) -> bool:
        is_skipped = folder.name.startswith(".") or folder.name in SKIPPED_FOLDERS or str(folder) in self._skipped
        return not is_skipped and not (folder / "pyvenv.cfg").exists()


def _names_in(differences: Iterable[tuple[str, object]]) -> list[str]:
    return sorted({name for name, _ in differences if not _is_own_output(name)})


def _is_own_output(name: str) -> bool:
    """Our output may be sent to a file in a watched folder."""
    with contextlib.suppress(OSError, ValueError):
        return any(os.path.samestat(Path(name).stat(), os.fstat(each.fileno())) for each in (sys.stdout, sys.stderr))
    return False
