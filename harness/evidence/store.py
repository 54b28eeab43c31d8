"""A folder of journals, one JSON record to a line, that several processes append to."""

import json
from collections import Counter
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from harness.evidence.records import Event, Record
from harness.system.appending import append

R = TypeVar("R", bound=Record)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self._kept = Counter[str]()
        # By journal: how many bytes have been parsed, and their records.
        self._parsed: dict[str, tuple[int, list[Any]]] = {}

    def journal(self, name: str) -> Path:
        return self.folder / f"{name}.jsonl"

    def append(self, name: str, record: Record) -> None:
        line = json.dumps(msgspec.to_builtins(record), ensure_ascii=False) + "\n"
        append(self.journal(name), line.encode("utf-8", "replace"))

    def keep(self, name: str, record: R) -> R:
        """Append to a journal that only this process writes, and give the record its `ref`."""
        self.append(name, record)
        self._kept[name] += 1
        record.ref = f"{name}.jsonl:{self._kept[name]}"
        return record

    def event(self, text: str) -> None:
        self.append("events", Event(text=text))

    def read(self, name: str, kind: type[R], start: int = 0) -> list[R]:
        """The records from this index on. Each line is parsed only once."""
        path, (size, records) = self.journal(name), self._parsed.get(name, (0, []))
        if path.exists():
            with path.open("rb") as file:
                file.seek(size)
                # What follows the last newline is still being written.
                for line in file.read().split(b"\n")[:-1]:
                    records.append(record := msgspec.json.decode(line, type=kind))
                    record.ref, size = f"{path.name}:{len(records)}", size + len(line) + 1
        self._parsed[name] = size, records
        return records[start:]

    def clear(self) -> None:
        """Drop one test's evidence before the next. Logs stay: they tell how the programs started."""
        self._kept.clear()
        self._parsed.clear()
        for path in self.folder.iterdir():
            if path.suffix == ".jsonl":
                path.write_bytes(b"")
            elif path.suffix != ".log" and path.is_file():
                path.unlink()
