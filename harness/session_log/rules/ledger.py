"""Rows that refer to other rows outside the order of turns: titles, commands, compactions, and what a fork inherits."""

from msgspec import UNSET, convert

from harness.session_log.findings import Discardable, Refusal
from harness.session_log.header import Header
from harness.session_log.rules import shapes
from harness.session_log.rules.content import check_blocks, check_part
from harness.session_log.rules.progress import Progress
from harness.session_log.rules.shapes import Event
from harness.session_log.rules.surface import Surface
from harness.session_log.values import Row, identity


class Titles:
    def __init__(self) -> None:
        self.prompts: set[int] = set()

    def title(self, event: Event) -> None:
        cited = self._cited(convert(event.data, shapes.Titled))
        by_user = check_part(event.data.get("source"), dict, "data.source").get("kind") == "user"
        if by_user == bool(cited):
            raise Refusal("title", "a title names the prompts that it came from, unless the user typed it")

    def request(self, event: Event) -> None:
        request = convert(event.data, shapes.TitleRequest)
        if not self._cited(request) or request.messages[0].content[0].get("type") != "text":
            raise Refusal("title", "a title request names its prompts and holds one text block")

    def _cited(self, row: shapes.Titled) -> list[int]:
        if len(self.prompts.intersection(row.message_seqs)) < len(row.message_seqs):
            raise Refusal("title", "messageSeqs may name only earlier messages from the user, once each")
        return row.message_seqs


class Commands:
    def __init__(self) -> None:
        self._ids: set[str] = set()
        self._seqs: set[int] = set()

    def run(self, event: Event) -> None:
        command_id = convert(event.data, shapes.Command).command_id
        if command_id in self._ids:
            raise Refusal("command", f"command {command_id} runs twice")
        self._ids.add(command_id)
        self._seqs.add(event.seq)

    def done(self, event: Event) -> None:
        done = convert(event.data, shapes.CommandDone)
        if done.command_id not in self._ids:
            raise Refusal("command", f"command {done.command_id} is done but never ran")
        source = done.source_event_seq
        if source is not UNSET and (source >= event.seq or source in self._seqs or done.kind != "success"):
            raise Refusal("command", "only a success has a sourceEventSeq, which names an earlier row of another kind")
        self._seqs.add(event.seq)


class Compactions:
    def __init__(self, progress: Progress, surface: Surface) -> None:
        self.open: shapes.CompactionStart | None = None
        self._progress, self._surface = progress, surface
        self._summarised = False
        self._crossed_at: int | None = None

    def cross(self, event: Event) -> None:
        """A turn may start or end inside a compaction only if a restart abandons that compaction later."""
        if self._crossed_at is None:
            self._crossed_at = event.seq

    def abandon(self) -> None:
        self.open = self._crossed_at = None

    def check_not_crossed(self) -> None:
        if self._crossed_at is not None:
            raise Refusal("compaction", f"a turn starts or ends at seq {self._crossed_at}, inside a compaction")

    def start(self, event: Event) -> None:
        start = convert(event.data, shapes.CompactionStart)
        if self.open or start.turn != self._progress.turn:
            raise Refusal("compaction", "a compaction must name the open turn, and may not overlap another")
        self.open, self._summarised = start, False

    def summarise(self, event: Event) -> None:
        self._surface.check_shadow(event)
        check_blocks(event.data.get("summary"))
        check_blocks(event.data.get("rawOutput"))
        if self.owner(event.data).turn != self._progress.turn or self._summarised:
            raise Refusal("compaction", "a compaction has one summary, in the turn where it started")
        self._summarised = True

    def end(self, event: Event) -> None:
        self.check_not_crossed()
        turn = self.owner(convert(event.data, dict)).turn
        if identity(event.data.get("turn", UNSET)) != identity(turn):
            raise Refusal("compaction", "a compaction must end in the turn where it started")
        if "error" not in event.data and not self._summarised:
            raise Refusal("compaction", "a compaction ends with neither a summary nor an error")
        self.open = None

    def owner(self, data: Row) -> shapes.CompactionStart:
        if (
            self.open is None
            or data.get("compactionId") != self.open.compaction_id
            or identity(data.get("sourceCommandId", UNSET)) != identity(self.open.source_command_id)
        ):
            raise Refusal("compaction", "no compaction with this compactionId and sourceCommandId is open")
        return self.open


class Inheritance:
    """A fork begins with its parent's rows, up to a marker. Faults that a later marker would excuse are held back."""

    def __init__(self, header: Header, seeded: bool) -> None:
        self._header, self._seeded = header, seeded
        self._marked = False
        self._children: set[str] = set()
        self._held: dict[str, Refusal] = {}

    def end_seed(self, event: Event) -> None:
        if type(event.data) is not dict:
            raise Discardable("shape", "data: expected `object`")
        if event.data.get("inherited") is True:
            if not self._seeded:
                raise Refusal("seed", "rows are marked as inherited, but the header's isSeeded is false")
            self._marked = True
            self._children.clear()
            self._held.clear()

    def delivery(self, event: Event, version: int = 4) -> None:
        if convert(event.data, shapes.Delivered).session_format_version != version:
            return
        delivery = convert(event.data, shapes.Delivery)
        if delivery.through_seq >= event.seq:
            raise Refusal("delivery", "throughSeq must name an earlier row")
        if delivery.session_id != self._header.id:
            fault = Refusal("delivery", f"the receipt at seq {event.seq} is for another session, {delivery.session_id}")
            if self._header.parent_session is UNSET:
                raise fault
            self._hold(fault)

    def child(self, event: Event) -> None:
        try:
            child = check_part(event.data, shapes.Child, "data")
            if (
                (child.version == 2) != (child.mode == "external")
                or (child.version, child.mode) == (0, "unknown")
                or (child.mode == "continuable" and child.label is UNSET)
            ):
                raise Refusal("subagent", f"the version, mode and label at seq {event.seq} do not go together")
            if child.child_id in self._children:
                raise Refusal("subagent", f"seq {event.seq} lists the subagent {child.child_id} a second time")
            self._children.add(child.child_id)
        except Refusal as fault:
            self._hold(fault)

    def _hold(self, fault: Refusal) -> None:
        if not self._seeded:
            raise fault
        self._held.setdefault(fault.rule, fault)

    def finish(self) -> None:
        if self._seeded and not self._marked:
            raise Refusal("seed", "the header's isSeeded is true, but no row marks where the inherited rows end")
        if self._held:
            raise next(iter(self._held.values()))
