"""Format 4, which the host writes. Older formats are brought up to it row by row, as the host does."""

from collections.abc import Callable
from typing import Any

from msgspec import UNSET, ValidationError, convert

from harness.session_log.findings import Discardable, Finding, Refusal
from harness.session_log.header import Header
from harness.session_log.rules.content import RETIRED_BLOCK, check_blocks
from harness.session_log.rules.ledger import Commands, Compactions, Inheritance, Titles
from harness.session_log.rules.messages import Messages
from harness.session_log.rules.progress import Progress
from harness.session_log.rules.shapes import Event, explain
from harness.session_log.rules.surface import MESSAGE_TYPES, Surface, check_placement, cited_spans
from harness.session_log.values import as_object

# Types that the host knows, and whose data it does not look at when it opens a log.
_UNCHECKED_TYPES = """
    agent-preset/selected approval/asked approval/decided approval/policy deliverables/presented
    feedback/message-delete feedback/message-put feedback/record goal/change hook/invoked hook/result job/registered
    job/settled model/selection permission/preset plan/mode sandbox/mode schedule/change subagent/descriptor
    subagent/model-selection-policy team/member team/message/delivered team/task todo/write tool-workflow/agent-end
    tool-workflow/agent-start tool-workflow/run-end tool-workflow/run-start web/deepseek-search-llm-request
    working-directory/change workspace/changes
"""


class Format4:
    """Takes a log's rows in order. A broken rule raises Refusal, or msgspec's ValidationError about the row's data."""

    forgives_whole_frames = False

    def __init__(self, header: Header, seeded: bool) -> None:
        self.next_seq = 0
        self.progress = progress = Progress()
        self.inheritance = Inheritance(header, seeded)
        surface, titles, commands = Surface(), Titles(), Commands()
        self._compactions = compactions = Compactions(progress, surface)
        messages = Messages(progress, surface, titles, compactions)
        self.rules: dict[str, Callable[[Event], None]] = {
            **dict.fromkeys(_UNCHECKED_TYPES.split(), lambda event: None),
            "turn/start": self._turn_start,
            "turn/end": self._turn_end,
            "step/start": progress.start_step,
            "step/end": progress.end_step,
            "request/header": messages.request,
            "request/context": self._request_context,
            "agent/inbox/spliced": messages.inbox,
            "system/message": messages.system,
            "developer/message": messages.developer,
            "user/message": messages.user,
            "assistant/attempt": messages.attempt,
            "assistant/message": messages.assistant,
            "tool/call": progress.start_call,
            "tool/result": messages.tool_result,
            "tool/ptc-dispatch-start": progress.dispatch,
            "tool/ptc-dispatch": self._dispatch_end,
            "llm/retry": progress.schedule_retry,
            "llm/retry-started": progress.start_retry,
            "session/title": titles.title,
            "session/title-llm-request": titles.request,
            "command/run": commands.run,
            "command/done": commands.done,
            "compaction/start": compactions.start,
            "compaction/summary": compactions.summarise,
            "compaction/prune": surface.check_shadow,
            "compaction/end": compactions.end,
            "image/offload": surface.offload,
            "session/end-seed": self._end_seed,
            "session-log-deepseek/delivery-accepted": self.inheritance.delivery,
            "subagent/catalog": self.inheritance.child,
            "team/message/queued": _team_message,
        }

    def accept(self, event: Event) -> None:
        if event.seq != self.next_seq or event.source_event_seqs is not UNSET:
            self.check_order(event.seq, event.source_event_seqs)
        self.next_seq += 1
        rule = self.rules.get(event.type)
        if rule is None:
            if event.ignorable is UNSET:
                raise unknown_type(event.type)
            return
        if event.type not in MESSAGE_TYPES and (event.surface_op is not UNSET or event.source_event_seqs is not UNSET):
            check_placement(event)
        rule(event)

    def accept_value(self, value: Any) -> None:
        """Take a row that may not even have the fields that every row must have."""
        try:
            event = convert(value, Event)
        except ValidationError as error:
            raise Discardable("envelope", explain(error, "row")) from error
        self.accept(event)

    def check_order(self, seq: Any, cited: Any = UNSET) -> None:
        if seq != self.next_seq or type(seq) is not int:
            raise Discardable("seq", f"seq is {seq} where {self.next_seq} is due")
        if cited is not UNSET:
            cited_spans(cited, seq)

    def can_discard(self, value: Any, *, after_unparsable: bool) -> bool:
        """The end of a turn proves that the rows before it were written in full."""
        return as_object(value).get("type") != "turn/end"

    def finish(self) -> list[Finding]:
        """Apply the rules that need the whole log, and return what the host will tolerate."""
        self._compactions.check_not_crossed()
        self.inheritance.finish()
        if self.progress.turn is None:
            return []
        waiting = f", with no result for {', '.join(self.progress.calls)}" if self.progress.calls else ""
        message = f"turn {self.progress.turn} is open{waiting}; unless it is still running, a resume closes it"
        return [Finding("open-turn", message)]

    def _turn_start(self, event: Event) -> None:
        if self._compactions.open:
            self._compactions.cross(event)
        self.progress.start_turn(event)

    def _turn_end(self, event: Event) -> None:
        if self._compactions.open:
            self._compactions.cross(event)
        self.progress.end_turn(event)

    def _request_context(self, event: Event) -> None:
        convert(event.data, dict)
        self.progress.need_turn()

    def _dispatch_end(self, event: Event) -> None:
        self.progress.dispatch(event)
        check_blocks(event.data.get("content"), RETIRED_BLOCK)

    def _end_seed(self, event: Event) -> None:
        self.inheritance.end_seed(event)
        self._compactions.abandon()


def unknown_type(row_type: str) -> Refusal:
    return Refusal("unknown-type", f'the host does not know the type "{row_type}", and the row lacks ignorable: true')


def _team_message(event: Event) -> None:
    check_blocks(as_object(as_object(event.data).get("message")).get("content"), RETIRED_BLOCK)
