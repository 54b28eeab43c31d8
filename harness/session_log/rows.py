"""A log's rows, for a reader that takes a damaged log as far as it makes sense."""

import contextlib
from collections.abc import Iterator
from itertools import chain

from harness.session_log.findings import NotJudged, Refusal
from harness.session_log.judgement import BYTES_AFTER_FAULT, LINES_AFTER_FAULT
from harness.session_log.sources import LogSource
from harness.session_log.unpack import Unpacker
from harness.session_log.values import Row, as_object, decode, well_formed


def lenient_rows(log: LogSource) -> Iterator[tuple[int, Row]]:
    """Each row that can be read, with its line. Raises NotJudged past the limits that a judgement has."""
    last_seq, damaged_lines, damaged_bytes = -1, 0, 0
    with log.open() as (file, packed), contextlib.suppress(Refusal):
        for number, line in enumerate(chain.from_iterable(Unpacker(file, packed=packed)), 1):
            row = _parse(line)
            if type(seq := row.get("seq", row.get("seq0"))) is int and seq > last_seq:
                last_seq = seq
            elif packed or line.strip():
                damaged_lines, damaged_bytes = damaged_lines + 1, damaged_bytes + len(line)
                if damaged_lines > LINES_AFTER_FAULT or damaged_bytes > BYTES_AFTER_FAULT:
                    raise NotJudged(f"up to line {number} it has more damaged rows than the limit. Remove them.")
            if row:
                yield number, row


def _parse(line: bytes) -> Row:
    try:
        return as_object(decode(well_formed(line)))
    except (ValueError, RecursionError):
        return {}
