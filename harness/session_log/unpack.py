"""Turn stored bytes into lines, in bounded memory, noting where the storage itself is damaged."""

import codecs
import contextlib
import io
from collections.abc import Iterator
from functools import partial
from pathlib import PurePath
from typing import IO, cast

import zstandard

from harness.session_log.findings import NotJudged, Refusal

MAX_ROW_BYTES = 64 << 20
MAX_UNPACKED_BYTES = 4 << 30
MAX_LINES = 20_000_000

_PIECE = 1 << 16
_REMEDY = "Cut the log down with zstd and head, and inspect that part."


def check_size(unpacked_bytes: int) -> None:
    if unpacked_bytes > MAX_UNPACKED_BYTES:
        raise NotJudged(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB. {_REMEDY}")


def is_packed(file: IO[bytes], path: PurePath) -> bool:
    start = file.read(4)
    file.seek(0)
    return start == zstandard.FRAME_HEADER or path.suffix.lower() == ".zstd"


class Unpacker:
    """Iterates over batches of lines. `torn` turns true on reaching what the writer did not finish."""

    def __init__(self, file: IO[bytes], *, packed: bool) -> None:
        self.packed = packed
        self.torn = False
        self._file = file
        self._unfinished = bytearray()
        self._bytes = 0
        self._lines = 0

    def __iter__(self) -> Iterator[list[bytes]]:
        return self._from_frames() if self.packed else self._from_text()

    def _from_text(self) -> Iterator[list[bytes]]:
        yield self._split(self._file.read(_PIECE).removeprefix(codecs.BOM_UTF8))
        yield from map(self._split, iter(partial(self._file.read, _PIECE), b""))
        if self._unfinished.strip():
            self.torn = True
            yield [bytes(self._unfinished)]

    def _from_frames(self) -> Iterator[list[bytes]]:
        size = self._file.seek(0, io.SEEK_END)
        header_end, complete_end, foreign = _walk_frames(self._file, size)
        if header_end:
            yield from self._header_frame(header_end)
            yield from self._whole_frames(header_end, complete_end)
        if foreign:
            raise Refusal("frames", f"the bytes from offset {complete_end} are not a zstd frame")
        if not header_end:
            raise Refusal("frames", "the file ends before its header frame does" if size else "the file is empty")
        if self._unfinished:
            raise Refusal("frames", "the last whole zstd frame ends in the middle of a row")
        if complete_end < size:
            self.torn = True
            with contextlib.suppress(zstandard.ZstdError):
                yield from map(self._split, self._inflate(complete_end, size))

    def _header_frame(self, end: int) -> Iterator[list[bytes]]:
        yield from self._whole_frames(0, end)
        if self._lines != 1 or self._unfinished:
            raise Refusal("header-frame", "the first zstd frame must hold the header line and nothing else")

    def _whole_frames(self, start: int, end: int) -> Iterator[list[bytes]]:
        read = 0
        try:
            for piece in self._inflate(start, end):
                read += len(piece)
                yield self._split(piece)
        except zstandard.ZstdError as error:
            # A piece spans many frames. Go again frame by frame, to save the rows before the bad one.
            with contextlib.suppress(zstandard.ZstdError):
                for piece in self._inflate(start, end, across_frames=False):
                    yield self._split(piece[read:])
                    read = max(0, read - len(piece))
            raise Refusal("frames", f"the zstd frame that holds this line is damaged ({error})") from error

    def _inflate(self, start: int, end: int, *, across_frames: bool = True) -> Iterator[bytes]:
        source = cast("IO[bytes]", _Window(self._file, start, end))
        reader = zstandard.ZstdDecompressor().stream_reader(source, read_across_frames=across_frames)
        return iter(partial(reader.read, _PIECE), b"")

    def _split(self, piece: bytes) -> list[bytes]:
        *lines, rest = piece.split(b"\n")
        if len(self._unfinished) + len(lines[0] if lines else rest) > MAX_ROW_BYTES:
            raise NotJudged(f"line {self._lines + 1} is longer than the limit of {MAX_ROW_BYTES >> 20} MiB. {_REMEDY}")
        if lines and self._unfinished:
            lines[0] = b"".join([self._unfinished, lines[0]])
            self._unfinished.clear()
        self._unfinished += rest
        self._bytes += len(piece)
        self._lines += len(lines)
        check_size(self._bytes)
        if self._lines > MAX_LINES:
            raise NotJudged(f"it has more lines than the limit of {MAX_LINES:,}. {_REMEDY}")
        return lines


class _Window:
    """A stretch of a file, as a stream."""

    def __init__(self, file: IO[bytes], start: int, end: int) -> None:
        self._file, self._left = file, end - start
        file.seek(start)

    def read(self, size: int) -> bytes:
        piece = self._file.read(min(size, self._left))
        self._left -= len(piece)
        return piece


def _walk_frames(file: IO[bytes], size: int) -> tuple[int, int, bool]:
    """Where the first and the last whole frame end, and whether what follows is something other than a torn frame.

    The decompressor cannot tell us: it passes over a torn frame in silence. The layout is that of RFC 8878.
    """
    first_end = end = 0
    while size - end >= 4:
        file.seek(end)
        head = file.read(5)
        if not head.startswith(zstandard.FRAME_HEADER):
            return first_end, end, True
        flags = head[4] if len(head) == 5 else 0
        if flags & 0b11000:
            return first_end, end, True
        single_segment = flags >> 5 & 1
        position = end + 6 - single_segment + (0, 1, 2, 4)[flags & 3] + (single_segment, 2, 4, 8)[flags >> 6]
        last_block = 0
        while not last_block:
            if position + 3 > size:
                return first_end, end, False
            file.seek(position)
            block = int.from_bytes(file.read(3), "little")
            last_block, kind = block & 1, block >> 1 & 3
            if kind == 3:
                return first_end, end, True
            position += 4 if kind == 1 else 3 + (block >> 3)
        position += flags & 4
        if position > size:
            break
        first_end, end = first_end or position, position
    return first_end, end, False
