"""Format 0 logs a reply piece by piece, and the finished message must cite exactly those pieces."""

from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from msgspec import defstruct

from harness.session_log.findings import Refusal
from harness.session_log.rules import old_shapes
from harness.session_log.rules.content import check_object, check_part
from harness.session_log.rules.progress import Progress
from harness.session_log.rules.shapes import Count, Shape
from harness.session_log.values import Row, as_text, identity


class _TextDelta(Shape):
    index: Count
    text: str


class _CallDelta(Shape):
    index: Count
    id: str
    arguments_delta: str
    name: str = ""


_BlockEnd = defstruct("_BlockEnd", [("block", old_shapes.Block)])
_CHUNK_SHAPES = {
    "text-delta": _TextDelta,
    "reasoning-delta": _TextDelta,
    "tool-call-delta": _CallDelta,
    "block-end": _BlockEnd,
}


@dataclass
class _Attempt:
    place: tuple[Any, Any]
    seqs: list[int] = field(default_factory=list)
    in_step: bool = False
    finished: bool = False


class Chunks:
    def __init__(self, progress: Progress, inherited: int) -> None:
        self._progress, self._inherited = progress, inherited
        self._attempt: _Attempt | None = None

    def add(self, data: Row, first: int, count: int = 1, *, finished: bool = False) -> None:
        place = _place(data)
        if self._attempt and (self._attempt.finished or self._attempt.place != place):
            self.abandon()
        attempt = self._attempt = self._attempt or _Attempt(place)
        attempt.seqs += range(first, first + count)
        self._check_not_split(attempt.seqs[0], attempt.seqs[-1])
        step = self._progress.step
        attempt.in_step = step is not None and place == (identity(self._progress.turn), identity(step))
        attempt.finished = finished

    def add_chunk(self, data: Any, seq: int) -> None:
        chunk = check_object(check_object(data, "data").get("chunk"), "data.chunk")
        kind = as_text(chunk.get("type"))
        if shape := _CHUNK_SHAPES.get(kind):
            check_part(chunk, shape, "data.chunk")
        elif kind == "block-start":
            if as_text(chunk.get("blockType")) not in old_shapes.BLOCK_TYPES - {"tool-result"}:
                raise Refusal("shape", "data.chunk.blockType: the host cannot migrate this kind of block")
        elif kind not in ("usage", "finish"):
            raise Refusal("shape", "data.chunk.type: the host does not know this kind of chunk")
        self.add(data, seq, finished=kind == "finish")

    def conclude(self, data: Row, seq: int, cited: list[range] | None) -> None:
        attempt = self._attempt
        if cited == [] or (attempt and attempt.place != _place(data)):
            self.abandon()
        elif attempt or cited:
            if not attempt or list(chain.from_iterable(cited or [])) != attempt.seqs:
                raise Refusal("citation", "sourceEventSeqs must list exactly the chunks of this reply, in order")
            self._check_not_split(attempt.seqs[0], seq)
            self._attempt = None

    def abandon(self) -> None:
        """Chunks that lead to no message become a failed attempt, which belongs in their step."""
        attempt, self._attempt = self._attempt, None
        if attempt and not attempt.in_step:
            raise Refusal("step", f"the chunk at seq {attempt.seqs[-1]} is outside the step that it names")

    def _check_not_split(self, first: int, last: int) -> None:
        if first < self._inherited <= last:
            raise Refusal("seed", "the header's seedLength falls in the middle of a reply")


def _place(data: Row) -> tuple[Any, Any]:
    return identity(data.get("turn")), identity(data.get("step"))
