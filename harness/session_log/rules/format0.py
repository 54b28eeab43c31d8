"""Format 0, of DSH 0.1.0 to 0.1.2: replies come in chunk rows, and the system prompt is part of the request header."""

from itertools import chain
from typing import Any

from msgspec import UNSET, ValidationError, convert

from harness.session_log.findings import Discardable, Finding, NotJudged, Refusal
from harness.session_log.header import Format0Header
from harness.session_log.rules import format0_shapes
from harness.session_log.rules.chunks import Chunks
from harness.session_log.rules.content import check_part
from harness.session_log.rules.format3 import Format3
from harness.session_log.rules.progress import repaired_seq
from harness.session_log.rules.shapes import Count, Event, Range, explain
from harness.session_log.rules.surface import MESSAGE_TYPES, check_placement, overlap, read_spans
from harness.session_log.values import Row, as_object, as_text

_ENDS_ATTEMPT = frozenset({"turn/end", "step/end", "llm/retry", "llm/retry-started"})
_HAD_NO_IDS = frozenset({"llm/retry", "compaction/start", "compaction/summary", "compaction/end", "user/message"})
_RETIRED_TYPES = frozenset({"steering/message", "compact/start", "compact/summary", "compact/end", "compact/prune"})
_HAD_EARLIER_FORMS = _RETIRED_TYPES | MESSAGE_TYPES | {"turn/end"}


class Format0(Format3):
    def __init__(self, header: Format0Header) -> None:
        super().__init__(header, seeded=False)
        self._header = header
        self._inherited = header.seed_length or 0
        self._chunks = Chunks(self.progress, self._inherited)
        self._is_chunk = bytearray()
        self._system_prompt: str | None = None
        self._retry_ids: dict[str, Any] = {}

    def accept(self, event: Event) -> None:
        if event.type in format0_shapes.PACKED_CHUNKS:
            raise Discardable("envelope", "a row of packed chunks has seq0 and time0, not seq and time")
        self.check_order(event.seq)
        cited = None if event.source_event_seqs is UNSET else _loosely_cited(event.source_event_seqs, event.seq)
        self.next_seq += 1
        self._is_chunk.append(event.type == "assistant/chunk")
        if event.type == "assistant/chunk":
            self._prompt_queued = False
            self._chunks.add_chunk(event.data, event.seq)
            return
        self._check_data(event)
        if event.type == "assistant/message":
            self._chunks.conclude(event.data, event.seq, cited)
            event.data["stream"], event.source_event_seqs = [], UNSET
        elif cited:
            seqs = list(chain.from_iterable(cited))
            if len(set(seqs)) < len(seqs) or any(seq >= event.seq or self._is_chunk[seq] for seq in seqs):
                raise Refusal("citation", "sourceEventSeqs may name only earlier rows that are no chunks, once each")
        if event.type in _ENDS_ATTEMPT:
            self._chunks.abandon()
        self._follow_system_prompt(event)
        if event.surface_op is not UNSET and event.surface_op != "append":
            old = check_part(event.surface_op, Range, "surfaceOp")
            event.surface_op = {"op": "replace", "startSeq": old.start, "endSeq": old.end}
        check_placement(event)
        event.type = event.type.replace("tool/code-", "tool/ptc-")
        self.upgrade(event)

    def accept_value(self, value: Any) -> None:
        row = as_object(value)
        if packed := format0_shapes.PACKED_CHUNKS.get(as_text(row.get("type"))):
            self._accept_packed(row, packed)
            return
        self.check_order(row.get("seq"))
        _loosely_cited(row.get("sourceEventSeqs", []), self.next_seq)
        self.accept(check_part(value, Event, "row"))

    def can_discard(self, value: Any, *, after_unparsable: bool) -> bool:
        row = as_object(value)
        if not after_unparsable and "sourceEventSeqs" in row:
            try:
                _loosely_cited(row["sourceEventSeqs"], check_part(row.get("seq"), Count, "seq"))
            except Refusal:
                return True
        return row.get("type") != "turn/end"

    def finish(self) -> list[Finding]:
        self._chunks.abandon()
        if self._inherited > self.next_seq:
            raise Refusal("seed", "the header's seedLength is more than the number of rows")
        return super().finish()

    def _accept_packed(self, row: Row, shape: Any) -> None:
        try:
            run = convert(row, shape)
        except ValidationError as error:
            raise Discardable("envelope", explain(error, "row")) from error
        count = len(row["data"].get("texts") or row["data"]["args"])
        if len(run.data.dt) != count - 1:
            raise Discardable("envelope", "dt must hold the time between each two chunks")
        self.check_order(run.seq0)
        self.next_seq += count
        self._is_chunk += b"\1" * count
        self._prompt_queued = False
        self._chunks.add(row["data"], run.seq0, count)

    def _check_data(self, event: Event) -> None:
        data = as_object(event.data)
        if event.type in _HAD_EARLIER_FORMS and _predates_releases(event.type, data):
            raise NotJudged(
                f"its {event.type} row at seq {event.seq} has a form from before DSH's first release, "
                "which is not read. Export the session from DSH and inspect that."
            )
        if event.type not in format0_shapes.ROWS:
            raise Refusal("unknown-type", f'the host cannot migrate the type "{event.type}", even if it is ignorable')
        if event.type in _HAD_NO_IDS:
            self._supply_ids(event, data)
        typed = convert(event.data, format0_shapes.ROWS[event.type])
        if event.type == "turn/end":
            _check_ending(typed.reason)
        elif event.type == "tool/result":
            _check_result(typed)
        elif event.type == "command/done":
            source = typed.sourceEventSeq
            if source is not UNSET and source < event.seq and self._is_chunk[source]:
                raise Refusal("command", "sourceEventSeq may not name a chunk")
        elif event.type == "session-log-deepseek/delivery-accepted":
            inherited = self._header.parent_session is not UNSET and event.seq < self._inherited
            if typed.throughSeq >= event.seq or not (inherited or typed.sessionId == self._header.id):
                raise Refusal("delivery", "a receipt must be for earlier rows of this session")

    def _supply_ids(self, event: Event, data: Row) -> None:
        """The earliest hosts wrote no ids, and the host makes them up."""
        made_up = f"seq-{event.seq}"
        source, compaction = as_object(data.get("source")), self._compactions.open
        if event.type == "llm/retry":
            chain = repr([data.get(name) for name in ("turn", "step", "provider", "policyKey")])
            self._retry_ids[chain] = data.setdefault("retryId", self._retry_ids.get(chain, made_up))
        elif event.type == "compaction/start":
            data.setdefault("compactionId", made_up)
        elif compaction and event.type in ("compaction/summary", "compaction/end"):
            data.setdefault("compactionId", compaction.compaction_id)
        elif event.type == "user/message":
            if compaction and source.get("plugin") == "compact":
                source.setdefault("compactionId", compaction.compaction_id)
            if data.keys() == {"content", "source"}:
                data.update(id=made_up, role="user")

    def _follow_system_prompt(self, event: Event) -> None:
        """The host makes a system message at the first step, and another whenever the prompt changes."""
        if event.type == "step/start":
            self._system_prompt = self._system_prompt or ""
        elif event.type in MESSAGE_TYPES and self._system_prompt is None:
            raise Refusal("system-prompt", "a message comes before the first step, where the system prompt must go")
        elif event.type == "request/header":
            header = event.data["header"]
            prompt = header.pop("system", "")
            if prompt != (self._system_prompt or ""):
                if self.progress.step is None:
                    raise Refusal("system-prompt", "the system prompt changes outside a step")
                self._system_prompt = prompt
            event.data["header"] = {name: part for name, part in header.items() if part}


def _loosely_cited(cited: Any, seq: int) -> list[range]:
    """Format 0 notices repeats and later rows only after it has taken the row, so those never count as a torn tail."""
    spans = read_spans(cited)
    if sum(map(len, spans)) > seq or (list in map(type, cited) and overlap(spans)):
        raise Discardable("citation", "sourceEventSeqs names too many rows, or has runs that are out of order")
    return spans


def _check_ending(reason: Row) -> None:
    kind = as_text(reason.get("kind"))
    if not kind:
        raise Refusal("shape", "data.reason: an ending needs a kind")
    check_part(reason, format0_shapes.ENDINGS.get(kind, dict), "data.reason")


def _check_result(result: Any) -> None:
    message = result.message
    if result.error and result.error.code == "TOOL_NOT_STARTED":
        call_id = getattr(message.source, "callId", "")
        if repaired_seq("interrupted", message.id, call_id) is None:
            raise Refusal("tool-result", "only the host's own repair may have the code TOOL_NOT_STARTED")


def _predates_releases(row_type: str, data: Row) -> bool:
    """Forms that the host still repairs, though no released build writes them."""
    match row_type:
        case "assistant/message":
            return "message" not in data and data.keys() >= {"content", "provenance"}
        case "tool/result":
            return "message" not in data and data.keys() >= {"content", "callId", "isError"}
        case "user/message":
            return as_object(data.get("source")).keys() >= {"goalId", "change"}
        case "turn/end":
            reason = as_object(data.get("reason"))
            return reason.get("kind") == "error" and "step" in reason and "error" not in reason
    return row_type in _RETIRED_TYPES
