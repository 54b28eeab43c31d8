"""The journal of what plugins did towards the outside, which the host, its sandboxes and we all append to."""

import contextlib
from collections import Counter

import msgspec

from harness.evidence.guard import JOURNAL, Outside
from harness.evidence.store import Store
from harness.session_log.values import well_formed

# As in the guard's journal.cjs: after so many records, one line of code in one call is taken for a loop.
MOST_IN_FULL = 500
LOOP_SECONDS = 0.2


class Journal:
    """Each line is read once. A mark stays valid when the store is cleared for the next test."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = store.journal(JOURNAL)
        self._records: list[Outside] = []
        self._cleared = self._position = self._lines = 0
        self._first_line = b""
        self._counts = Counter[object]()
        self._latest: dict[object, float] = {}

    def append(self, record: Outside) -> None:
        key = (record.kind, record.outcome, record.place)
        if self._counts[key] < MOST_IN_FULL or record.time - self._latest[key] >= LOOP_SECONDS:
            self._counts[key] += 1
            self._latest[key] = record.time
            self._store.append(JOURNAL, record)

    def mark(self) -> int:
        """Each call begins with one, so loops are counted anew."""
        self._counts.clear()
        self._read_on()
        return self._cleared + len(self._records)

    def since(self, mark: int) -> list[Outside]:
        self._read_on()
        return self._records[max(mark - self._cleared, 0) :]

    def _read_on(self) -> None:
        with contextlib.suppress(FileNotFoundError), self._path.open("rb") as file:
            if file.read(len(self._first_line)) != self._first_line:
                self._cleared += len(self._records)
                self._counts.clear()
                self._records, self._position, self._lines, self._first_line = [], 0, 0, b""
            file.seek(self._position)
            # What follows the last newline is still being written.
            for line in file.read().split(b"\n")[:-1]:
                self._first_line = self._first_line or line + b"\n"
                self._position += len(line) + 1
                self._lines += 1
                # A host that is killed, or a full disk, may leave half a line.
                with contextlib.suppress(msgspec.DecodeError):
                    record = msgspec.json.decode(well_formed(line), type=Outside)
                    record.ref = f"{self._path.name}:{self._lines}"
                    self._records.append(record)
