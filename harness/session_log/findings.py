"""What the judge says about a log."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """A broken rule. `line` counts from 1 in the unpacked JSONL; `writer` is a guess."""

    rule: str
    message: str
    line: int | None = None
    seq: int | None = None
    row_type: str | None = None
    writer: str | None = None

    def __str__(self) -> str:
        row = ", ".join(filter(None, [self.row_type, "" if self.seq is None else f"seq {self.seq}"]))
        place = "" if self.line is None else f"line {self.line} ({row}): " if row else f"line {self.line}: "
        return f"{place}{self.message} [{self.rule}]"


class Refusal(Exception):
    """The host will not open the log."""

    def __init__(self, rule: str, message: str) -> None:
        super().__init__(message)
        self.rule = rule


class Discardable(Refusal):
    """A fault that the host may take for an interrupted write: it then drops this row and all that follow."""


class NotJudged(Exception):
    """The log is past a limit or in a format whose rules we do not have. The message gives the remedy."""
