"""A turn that went through a bridge, as the tap and the stored log each saw it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from harness.evidence.acp import Exchange, Frame, dig, exchange_about, items
from harness.evidence.turn import Turn
from harness.session_log import SessionLog
from harness.session_log.values import Row


def exchange_of(turn: Turn, frames: Sequence[Frame]) -> Exchange | None:
    """The turn's prompt on the tap, and what the engine made of it before the turn ended."""
    return exchange_about(turn.prompt, [frame for frame in frames if turn.started <= frame.time <= turn.ended])


@dataclass(frozen=True)
class Relayed:
    """`frames` is the whole of the tap's journal."""

    turn: Turn
    frames: Sequence[Frame]
    log: SessionLog

    @cached_property
    def exchange(self) -> Exchange | None:
        return exchange_of(self.turn, self.frames)

    @cached_property
    def rows(self) -> list[Row]:
        """All that the log gained since the prompt, as a bridge may write before it opens the turn."""
        return [row for row in self.log.rows if dig(row, "time") >= int(self.turn.started * 1000)]

    def blocks(self, kind: str) -> list[Any]:
        replies = (row for row in self.rows if row.get("type") == "assistant/message")
        blocks = (block for row in replies for block in items(row, "data", "message", "content"))
        return [block for block in blocks if dig(block, "type") == kind]

    def words(self, kind: str = "text") -> str:
        """The answer, or with `reasoning` the thoughts, however the bridge split them into blocks and messages."""
        return "".join(str(dig(block, "text") or "") for block in self.blocks(kind))

    @property
    def told(self) -> str:
        """All that the user reads of the turn: its answer and its error."""
        return f"{self.words()} {self.turn.logged.error}".strip()
