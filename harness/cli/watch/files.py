"""Notice a save."""

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness.system.paths import REPORTS
from harness.system.waiting import until

SKIPPED_FOLDERS = {"node_modules", "__pycache__", REPORTS}
# Logs, and what editors write beside the file that is being edited.
SKIPPED_ENDINGS = (".log", ".swp", ".swx", ".tmp", "~")
# An editor or a formatter may write several times for one save.
QUIET_SECONDS = 0.1

Snapshot = dict[str, tuple[int, int]]


class Files:
    """It polls, which works on network drives and in containers, and never enters node_modules."""

    def __init__(self, places: Iterable[Path], skipped: Iterable[Path]) -> None:
        self._places = {place.resolve() for place in places}
        self._skipped = {str(path.resolve()) for path in skipped}
        self._seen = self._snapshot()

    @property
    def changed(self) -> bool:
        return self._snapshot() != self._seen

    async def saved(self) -> None:
        await until(lambda: self.changed, float("inf"))

    async def take_up(self) -> list[str]:
        """Wait until the writing has ended, and give the files that differ from the last time."""
        before, self._seen = self._seen, self._snapshot()
        while await until(lambda: self.changed, QUIET_SECONDS):
            self._seen = self._snapshot()
        return sorted({name for name, _ in before.items() ^ self._seen.items()})

    def _snapshot(self) -> Snapshot:
        found, output = {}, _own_output()
        for name in self._names():
            with contextlib.suppress(OSError):
                status = Path(name).stat()
                if not any(os.path.samestat(status, each) for each in output):
                    found[name] = status.st_mtime_ns, status.st_size
        return found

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


def _own_output() -> list[os.stat_result]:
    """Our output may be sent to a file in a watched folder."""
    with contextlib.suppress(OSError, ValueError):
        return [os.fstat(stream.fileno()) for stream in (sys.stdout, sys.stderr)]
    return []
