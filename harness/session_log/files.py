"""A log on disk."""

import contextlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import zstandard

from harness.session_log.findings import Refusal
from harness.session_log.unpack import Unpacker, is_packed
from harness.session_log.values import Row


def read_lines(path: Path) -> Iterator[bytes]:
    """Yield the unpacked lines, each with its newline, as far as they can be read."""
    with path.open("rb") as file, contextlib.suppress(Refusal):
        for batch in Unpacker(file, packed=is_packed(file, path)):
            yield from (line + b"\n" for line in batch)


def write_log(path: Path, header: Row, rows: Iterable[Row]) -> None:
    """Store a log as the host does: the header in a frame of its own, then the rows."""
    parts = [_line(header), b"".join(map(_line, rows))]
    if path.suffix == ".zstd":
        parts = [zstandard.ZstdCompressor(write_checksum=True).compress(part) for part in parts if part]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(parts))


def _line(row: Row) -> bytes:
    return json.dumps(row, separators=(",", ":")).encode() + b"\n"
