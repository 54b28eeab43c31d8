"""A folder of journals, one JSON record to a line, that several processes append to."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec

from harness.evidence.records import Event, Record
from harness.system.appending import append

R = TypeVar("R", bound=Record)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def journal(self, name: str) -> Path:
        return self.folder / f"{name}.jsonl"

    def append(self, name: str, record: Record) -> None:
        line = json.dumps(msgspec.to_builtins(record), ensure_ascii=False) + "\n"
        append(self.journal(name), line.encode("utf-8", "replace"))

    def keep(self, name: str, record: R) -> R:
        """Append to a journal that only this process writes, and give the record its `ref`."""
        self.append(name, record)
        number = self.journal(name).read_bytes().count(b"\n")
        record.ref = f"{name}.jsonl:{number}"
        return record

    def event(self, text: str) -> None:
        self.append("events", Event(text=text))

    def read(self, name: str, kind: type[R]) -> list[R]:
        path = self.journal(name)
        # What follows the last newline is still being written.
        lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
        records = [msgspec.json.decode(line, type=kind) for line in lines]
        for number, record in enumerate(records, 1):
            record.ref = f"{path.name}:{number}"
        return records

    def clear(self) -> None:
        """Drop one test's evidence before the next. Logs stay: they tell how the programs started."""
        for path in self.folder.iterdir():
            if path.suffix == ".jsonl":
                path.write_bytes(b"")
            elif path.suffix != ".log" and path.is_file():
                path.unlink()
