"""A whole log in memory, for checks."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from harness.session_log.files import read_lines
from harness.session_log.turns import LoggedTurn, Transcript
from harness.session_log.values import Row, decode


@dataclass
class SessionLog:
    """What a log holds, whether or not the host would open it. `preset` is the one in force at its end."""

    header: Row
    rows: list[Row]
    preset: str | None
    turns: list[LoggedTurn]

    @classmethod
    def from_rows(cls, header: Row, rows: Iterable[Row]) -> Self:
        return cls._from_lines(header, list(enumerate(rows, 2)))

    @classmethod
    def _from_lines(cls, header: Row, numbered: list[tuple[int, Row]]) -> Self:
        transcript = Transcript()
        for line, row in numbered:
            transcript.add(row, line)
        return cls(header, [row for _, row in numbered], transcript.preset(header), transcript.turns())

    def turn_with(self, prompt: str) -> LoggedTurn | None:
        """The last turn in which the user's message holds this text."""
        return next((turn for turn in reversed(self.turns) if any(prompt in text for text in turn.prompts)), None)


def parse_log(lines: Iterable[bytes]) -> SessionLog:
    """Read unpacked lines, leaving out those that are not JSON objects."""
    numbered = []
    for number, line in enumerate(lines, 1):
        try:
            row = decode(line)
        except (ValueError, RecursionError):
            continue
        if type(row) is dict:
            numbered.append((number, row))
    header = numbered.pop(0)[1] if numbered and numbered[0][1].get("type") == "session" else {}
    return SessionLog._from_lines(header, numbered)


def read_log(path: Path) -> SessionLog:
    """Read a .jsonl.zstd or a plain .jsonl."""
    return parse_log(read_lines(path))
