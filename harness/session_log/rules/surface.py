"""The surface: the messages that the model sees, which a row appends to or replaces a stretch of."""

from itertools import chain, pairwise
from typing import Any

from msgspec import UNSET, ValidationError, convert

from harness.session_log.findings import Discardable, Refusal
from harness.session_log.rules.shapes import Event, Offload, Replacement, Shadow, explain
from harness.session_log.values import as_object

MESSAGE_TYPES = frozenset({"system/message", "developer/message", "user/message", "assistant/message", "tool/result"})


def cited_spans(cited: Any, seq: int) -> list[range]:
    """Read sourceEventSeqs, in which [first, last] stands for a run. Runs stay folded: they can be long."""
    if type(cited) is list and len(cited) == 1 and type(only := cited[0]) is int and 0 <= only < seq:
        return [range(only, only + 1)]
    spans = read_spans(cited)
    if any(span.stop > seq for span in spans):
        raise Discardable("citation", "sourceEventSeqs may name only earlier rows")
    if overlap(spans if list in map(type, cited) else sorted(spans, key=lambda span: span.start)):
        raise Discardable("citation", "sourceEventSeqs repeats a row, or has runs that are out of order")
    return spans


def overlap(spans: list[range]) -> bool:
    return any(earlier.stop > later.start for earlier, later in pairwise(spans))


def read_spans(cited: Any) -> list[range]:
    # By hand, because msgspec 0.23 crashes the interpreter on a union of a bounded number and a pair.
    spans = []
    for entry in cited if type(cited) is list else [None]:
        first, last = entry if type(entry) is list and len(entry) == 2 else (entry, entry)
        if type(first) is not int or type(last) is not int or not 0 <= first <= last < 2**53:
            raise Discardable("citation", "sourceEventSeqs must be a list of seqs and [first, last] pairs")
        spans.append(range(first, last + 1))
    return spans


def check_placement(event: Event) -> Replacement | None:
    """What a row of a known type may say about the surface. Returns the replacement that it asks for."""
    operation, cited = event.surface_op, event.source_event_seqs
    if event.type not in MESSAGE_TYPES:
        if operation is not UNSET or cited is not UNSET:
            raise Refusal("surface-op", "only a message may have surfaceOp or sourceEventSeqs")
        return None
    if cited is not UNSET and (not cited or event.type == "assistant/message"):
        raise Refusal("citation", "sourceEventSeqs must be left out when empty, and on an assistant message")
    if operation == "append":
        return None
    if operation is UNSET:
        raise Refusal("surface-op", 'a message needs a surfaceOp, usually "append"')
    try:
        replacement = convert(operation, Replacement)
    except ValidationError as error:
        raise Refusal("surface-op", explain(error, "surfaceOp")) from error
    if max(replacement.start_seq, replacement.end_seq) >= event.seq:
        raise Refusal("surface-op", "a message may replace only earlier rows")
    return replacement


class Surface:
    """A replacement takes the slot of the first message that it hides, and `_next` jumps over the others."""

    def __init__(self) -> None:
        self.images: dict[int, list[bool]] = {}
        self._seqs: list[int] = []
        self._slot: dict[int, int] = {}
        self._next: dict[int, int] = {}
        self._system_prompt: int | None = None

    def place(self, event: Event) -> list[int] | None:
        """Put a message on the surface. Returns the seqs that it hides, or None if it was appended."""
        if event.type == "system/message":
            if not self._seqs:
                self._system_prompt = event.seq
            elif self._system_prompt is None:
                raise Refusal("system-prompt", "a system message comes after a conversation that began without one")
        if event.surface_op != "append" or event.source_event_seqs is not UNSET:
            replacement = check_placement(event)
            if replacement:
                return self._replace(event, replacement)
        self._slot[event.seq] = len(self._seqs)
        self._seqs.append(event.seq)
        return None

    def _replace(self, event: Event, replacement: Replacement) -> list[int]:
        hidden = self._between(replacement.start_seq, replacement.end_seq)
        spans = [] if event.source_event_seqs is UNSET else cited_spans(event.source_event_seqs, event.seq)
        if not set(hidden).issubset(chain.from_iterable(spans)):
            raise Refusal("citation", "sourceEventSeqs must name every message that this one replaces")
        if self._system_prompt in hidden:
            if event.type != "system/message" or len(hidden) > 1:
                raise Refusal("system-prompt", "only a system message may replace the system prompt, and nothing else")
            self._system_prompt = event.seq
        first, last = self._slot[hidden[0]], self._slot[hidden[-1]]
        for seq in hidden:
            del self._slot[seq]
            self.images.pop(seq, None)
        self._seqs[first], self._slot[event.seq], self._next[first] = event.seq, first, self._next.get(last, last + 1)
        return hidden

    def _between(self, start: int, end: int) -> list[int]:
        slot, last = self._slot.get(start, -1), self._slot.get(end, -1)
        if not 0 <= slot <= last:
            raise Refusal("surface-range", f"seq {start} to {end} is no stretch of the messages that the model sees")
        seqs = []
        while slot <= last:
            seqs.append(self._seqs[slot])
            slot = self._next.get(slot, slot + 1)
        return seqs

    def check_shadow(self, event: Event) -> None:
        shadow = convert(event.data, Shadow)
        if self._between(shadow.shadowed_range.start, shadow.shadowed_range.end) != shadow.shadowed_seqs:
            raise Refusal("surface-range", "shadowedSeqs must list exactly the messages in shadowedRange")
        if self._system_prompt in shadow.shadowed_seqs:
            raise Refusal("system-prompt", "a compaction may not hide the system prompt")

    def note_images(self, seq: int, content: list[Any]) -> None:
        blocks = map(as_object, content)
        self.images[seq] = [block.get("offloaded") is True for block in blocks if block.get("type") == "image"]

    def offload(self, event: Event) -> None:
        targets = convert(event.data, Offload).targets
        if len({target.seq for target in targets}) < len(targets):
            raise Refusal("image-offload", "a message is listed twice")
        for target in targets:
            offloaded, previous = self.images.get(target.seq, []), -1
            for index in target.image_indexes:
                if not previous < index < len(offloaded) or offloaded[index]:
                    raise Refusal("image-offload", f"seq {target.seq} has no image {index} left to offload, in order")
                offloaded[index], previous = True, index
