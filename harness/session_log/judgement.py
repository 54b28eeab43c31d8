"""Say whether the host will open a log, in one pass and without a host.

"Open" means that DSH 0.2.1 both exports the session and loads its history.
"""

import io
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

import msgspec

from harness.session_log.events import LoggedEvent
from harness.session_log.findings import Discardable, Finding, NotJudged, Refusal
from harness.session_log.header import Format0Header, check_header
from harness.session_log.rules.format3 import Format3
from harness.session_log.rules.format4 import Format4
from harness.session_log.rules.shapes import Event, explain
from harness.session_log.sources import LogSource, file_source
from harness.session_log.turns import LoggedTurn, Transcript
from harness.session_log.unpack import Unpacker
from harness.session_log.values import Row, as_object, as_text, decode, number, well_formed
from harness.session_log.writers import likely_writer

EXCERPT = 200
LINES_AFTER_FAULT = 200_000
BYTES_AFTER_FAULT = 256 << 20

_NOT_JSON = object()
_FROM_DSH = re.compile(rb'"type": *"session"|"(seq|delegationDepth)":')
_decode_event = msgspec.json.Decoder(Event, float_hook=number).decode


@dataclass
class Judgement:
    """The verdict on one log, and what the log holds. Texts in `turns` are cut to their first 200 characters."""

    header: Row = field(default_factory=dict)
    refusal: Finding | None = None
    warnings: list[Finding] = field(default_factory=list)
    rows: int = 0
    preset: str | None = None
    turns: list[LoggedTurn] = field(default_factory=list)
    events: list[LoggedEvent] = field(default_factory=list)

    @property
    def opens(self) -> bool:
        return self.refusal is None


def judge(log: Path | LogSource) -> Judgement:
    """Judge a .jsonl.zstd or a plain .jsonl. Raises NotJudged for a file that is past a limit or is no log."""
    source = file_source(log) if isinstance(log, Path) else log
    with source.open() as (file, packed):
        return _Pass(Unpacker(file, packed=packed), source.path).run()


def judge_lines(lines: Iterable[bytes]) -> Judgement:
    """Judge unpacked lines that are already in memory, with or without their newlines."""
    text = b"".join(line.removesuffix(b"\n") + b"\n" for line in lines)
    return _Pass(Unpacker(io.BytesIO(text), packed=False), PurePath()).run()


class _Pass:
    """A plain log is judged as if the host had stored it, with its last line as the write that may be torn."""

    def __init__(self, source: Unpacker, path: PurePath) -> None:
        self._source, self._path = source, path
        self._result = Judgement()
        self._transcript = Transcript(keep=EXCERPT)
        self._line = 0
        self._blank_lines = 0
        self._refused: tuple[Refusal, int, Any] | None = None

    def run(self) -> Judgement:
        lines = enumerate(itertools.chain.from_iterable(self._source), 1)
        result = self._result
        try:
            self._judge(lines)
            self._read_on(lines)
        except RecursionError:
            raise NotJudged(f"line {self._line} nests too deeply to parse. Remove that row and try again.") from None
        result.rows = max(0, self._line - self._blank_lines - 1)
        result.preset, result.turns = self._transcript.preset(result.header), self._transcript.turns()
        result.events = self._transcript.events.all
        if self._refused:
            result.refusal = self._finding(*self._refused)
        return result

    def _judge(self, lines: Iterator[tuple[int, bytes]]) -> None:
        try:
            rules = self._start(lines)
            if rules is None:
                return
            fault = self._first_fault(rules, lines)
            if fault and not (isinstance(fault[0], Discardable) and self._discard(rules, lines, *fault)):
                self._refused = fault[0], self._line if self._refused is None else self._refused[1], fault[1]
                return
        except Refusal as refusal:
            self._refused = refusal, 1 if refusal.rule == "header-frame" else self._line + 1, None
            return
        try:
            self._result.warnings += rules.finish()
        except Refusal as refusal:
            self._refused = refusal, self._line, None
        if self._source.torn and self._source.packed:
            self._warn("torn-tail", "the last write was cut short; the host drops what is missing of it")

    def _start(self, lines: Iterator[tuple[int, bytes]]) -> Format4 | None:
        first = b""
        for self._line, first in lines:
            if not self._is_blank(first):
                break
        value = _parse(first)
        if not self._source.packed and not _FROM_DSH.search(first):
            raise NotJudged(
                "it is not a DSH session log: its first line is no header or row of one. Give a session.v4.jsonl.zstd, "
                "an export zip, a DSH home, or an unpacked log saved as UTF-8 with one row on each line."
            )
        if value is _NOT_JSON and not self._source.packed and b"}\r{" in first:
            raise NotJudged("its rows end in a carriage return alone. Save it with LF or CRLF line endings.")
        self._result.header = as_object(value)
        try:
            if value is _NOT_JSON:
                raise Refusal("header", "the header line is not JSON")
            header = check_header(value, self._path)
        except Refusal as refusal:
            self._refused = refusal, self._line, value
            return None
        if not header.cwd:
            self._warn("no-cwd", "the header has no cwd, so the host exports the session but does not show it")
        if isinstance(header, Format0Header):
            # Its many shapes take longer to build than a usual log takes to judge.
            from harness.session_log.rules.format0 import Format0

            return Format0(header)
        return Format3(header, header.is_seeded) if header.version == 3 else Format4(header, header.is_seeded)

    def _first_fault(self, rules: Format4, lines: Iterator[tuple[int, bytes]]) -> tuple[Refusal, Any] | None:
        accept, reader_of = rules.accept, self._transcript.readers.get
        for self._line, line in lines:
            try:
                try:
                    event = _decode_event(line)
                except ValueError:
                    self._unusual(rules, line)
                    continue
                if (read := reader_of(event.type)) and type(event.data) is dict and type(event.surface_op) is not dict:
                    read(event.data, self._line)
                accept(event)
            except msgspec.ValidationError as error:
                return Refusal("shape", explain(error, "data")), _parse(line)
            except Refusal as refusal:
                return refusal, _parse(line)
        return None

    def _unusual(self, rules: Format4, line: bytes) -> None:
        if self._is_blank(line):
            return
        value = _parse(line)
        if value is _NOT_JSON:
            raise Discardable("json", "the line is not JSON")
        self._transcript.add(as_object(value), self._line)
        rules.accept_value(value)

    def _discard(self, rules: Format4, lines: Iterator[tuple[int, bytes]], fault: Refusal, row: Any) -> bool:
        """Whether the host takes the fault for the start of a broken tail, and opens the log without that tail."""
        if not (self._source.torn or rules.forgives_whole_frames):
            return False
        start, unparsable = self._line, False
        self._refused = fault, start, row
        for value in itertools.chain([row], self._values(lines)):
            unparsable = unparsable or value is _NOT_JSON
            if not rules.can_discard(value, after_unparsable=unparsable):
                return False
        self._refused = None
        cut_short = row is _NOT_JSON and self._source.torn
        message = f"{fault}; the host drops this line and all after it"
        self._result.warnings.append(Finding("torn-tail" if cut_short else "dropped-tail", message, start))
        return True

    def _read_on(self, lines: Iterator[tuple[int, bytes]]) -> None:
        """A refused log still has turns to show."""
        try:
            for _ in self._values(lines):
                pass
        except (Refusal, NotJudged, RecursionError):
            self._warn("not-read", f"the rows after line {self._line} were not read")

    def _values(self, lines: Iterator[tuple[int, bytes]]) -> Iterator[Any]:
        """The rows after a fault. A bomb is full of faults, so there are limits of their own."""
        fault_line, size = self._line, 0
        for self._line, line in lines:
            size += len(line)
            if self._line - fault_line > LINES_AFTER_FAULT or size > BYTES_AFTER_FAULT:
                raise NotJudged(f"line {fault_line} is damaged, and more follows it than the limit. Remove that row.")
            if not self._is_blank(line):
                value = _parse(line)
                self._transcript.add(as_object(value), self._line)
                yield value

    def _is_blank(self, line: bytes) -> bool:
        """Editors add empty lines to a plain log. In a packed one they are rows that the host cannot parse."""
        blank = not self._source.packed and not line.strip()
        self._blank_lines += blank
        return blank

    def _warn(self, rule: str, message: str) -> None:
        self._result.warnings.append(Finding(rule, message))

    def _finding(self, refusal: Refusal, line: int, value: Any) -> Finding:
        row = as_object(value)
        seq = row.get("seq")
        return Finding(
            refusal.rule,
            str(refusal)[: 3 * EXCERPT],
            line,
            seq if type(seq) is int else None,
            as_text(row.get("type"))[:EXCERPT] or None,
            likely_writer(refusal.rule, row, self._result.preset)[: 3 * EXCERPT],
        )


def _parse(line: bytes) -> Any:
    try:
        return decode(well_formed(line))
    except ValueError:
        return _NOT_JSON
