"""A log on disk."""

import contextlib
import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import zstandard

from harness.evidence.session_log.values import Row


def read_lines(path: Path) -> Iterator[bytes]:
    """Yield the unpacked lines, as far as they can be read."""
    with path.open("rb") as file, contextlib.suppress(zstandard.ZstdError):
        if path.suffix == ".zstd":
            yield from io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True))
        else:
            yield from file


def write_log(path: Path, header: Row, rows: Iterable[Row]) -> None:
    """Store a log as the host does: the header in a frame of its own, then the rows."""
    parts = [_line(header), b"".join(map(_line, rows))]
    if path.suffix == ".zstd":
        parts = [zstandard.ZstdCompressor(write_checksum=True).compress(part) for part in parts if part]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(parts))


def _line(row: Row) -> bytes:
    return json.dumps(row, separators=(",", ":")).encode() + b"\n"
