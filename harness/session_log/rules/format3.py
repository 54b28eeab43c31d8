"""Format 3, of DSH 0.1.5: results are blocks in a user message, and plugins share one source kind."""

from typing import Any

from msgspec import UNSET, ValidationError, convert

from harness.session_log.findings import Discardable, Refusal
from harness.session_log.rules import old_shapes
from harness.session_log.rules.content import check_object, check_part
from harness.session_log.rules.format4 import Format4, unknown_type
from harness.session_log.rules.messages import check_request_form
from harness.session_log.rules.shapes import Event
from harness.session_log.rules.surface import MESSAGE_TYPES, check_placement, cited_spans
from harness.session_log.values import Row, as_list, as_object, as_text, identity

_NEW_IN_FORMAT_4 = frozenset({"developer/message", "job/registered", "job/settled", "working-directory/change"})
_CHECKED_LATE = frozenset({"deliverables/presented", "image/offload", "subagent/catalog", "workspace/changes"})
_UNCHANGED = frozenset({"step/start", "step/end", "turn/end", "tool/call", "session/title", "request/context"})
_MESSAGE_LISTS = {"agent/inbox/spliced": "inserted", "session/title-llm-request": "messages"}
# The plugins whose own source kinds matter to a rule of format 4.
_SOURCE_KINDS = {
    "@deepseek-ai/dsh-system-prompt": "system-prompt",
    "compact": "compact-checkpoint",
    "dsh-session-title-llm": "dsh-session-title-llm",
}


class Format3(Format4):
    forgives_whole_frames = True
    _prompt_queued = False

    def accept(self, event: Event) -> None:
        if event.type in _UNCHANGED and event.surface_op is UNSET and event.source_event_seqs is UNSET:
            self._prompt_queued = False
            Format4.accept(self, event)
            return
        _admit(event.type, event.data, event.ignorable)
        self.check_order(event.seq, event.source_event_seqs)
        if event.type == "session/end-seed":
            check_object(event.data, "data")
        known = event.type in self.rules and event.type not in _NEW_IN_FORMAT_4
        if known:
            try:
                _check_form(event)
            except Refusal as refusal:
                if event.type in _CHECKED_LATE:
                    raise
                raise Discardable(refusal.rule, str(refusal)) from refusal
        elif event.ignorable is UNSET:
            raise unknown_type(event.type)
        self.next_seq += 1
        self.upgrade(event, known=known)

    def accept_value(self, value: Any) -> None:
        row = as_object(value)
        _admit(row.get("type"), row.get("data"), row.get("ignorable"))
        super().accept_value(value)

    def can_discard(self, value: Any, *, after_unparsable: bool) -> bool:
        row = as_object(value)
        if after_unparsable:
            return row.get("type") != "turn/end"
        try:
            _admit(row.get("type"), row.get("data"), row.get("ignorable"))
        except (Refusal, ValidationError):
            return False
        return row.get("type") != "turn/end" or not _is_readable(row)

    def upgrade(self, event: Event, *, known: bool = True) -> None:
        """Rewrite a row of format 3 in place, and hold it to the rules of format 4."""
        if event.type in _UNCHANGED:
            self._prompt_queued = False
            self.rules[event.type](event)
            return
        data = as_object(event.data)
        if event.type == "turn/start" and self._prompt_queued:
            self._close_abandoned_turn(event)
        queued = event.type == "agent/inbox/spliced" and data.get("target") == "next-turn"
        self._prompt_queued = queued and bool(as_list(data.get("inserted")))
        if not known:
            return
        if event.type == "session-log-deepseek/delivery-accepted":
            self.inheritance.delivery(event, version=3)
            if data.get("sessionFormatVersion") == 4:
                raise Refusal("delivery", "a receipt in an older log claims format 4")
        _upgrade_data(event.type, data)
        self.rules[event.type](event)

    def _close_abandoned_turn(self, start: Event) -> None:
        """Old hosts began the next turn after a crash without ending the last."""
        turn = self.progress.turn
        if turn and self.progress.step is None and identity(as_object(start.data).get("turn")) == identity(turn + 1):
            self.rules["turn/end"](Event("turn/end", start.seq, start.time, {"turn": turn}))


def _is_readable(row: Row) -> bool:
    """Whether the host gets far enough into the row to see its type."""
    try:
        cited = "sourceEventSeqs" in row
        event = convert(row if cited or "seq" not in row else {**row, "seq": 0}, Event)
        cited_spans(row.get("sourceEventSeqs", []), event.seq)
    except (Refusal, ValidationError):
        return False
    return True


def _admit(row_type: Any, data: Any, ignorable: Any) -> None:
    """The faults that the host refuses even in a tail that it would drop."""
    if row_type == "system/message":
        _check_system_content(convert(data, old_shapes.SystemRow).message.content)
    elif row_type == "request/header":
        if "system" in check_part(as_object(data).get("header"), dict, "data.header"):
            raise Refusal("request", "the system prompt belongs in a system/message row, not in the header")
    elif row_type in ("tool/code-dispatch", "tool/code-dispatch-start") and ignorable is not True:
        raise unknown_type(row_type)


def _check_system_content(content: list[Row]) -> None:
    for block in content:
        if not as_text(block.get("type")):
            raise Refusal("shape", "data.message.content: a block needs a type")
        if block["type"] in old_shapes.BLOCK_TYPES and block["type"] != "file":
            check_part(block, old_shapes.Block, "data.message.content[…]")


def _check_form(event: Event) -> None:
    check_placement(event)
    if event.type == "request/header":
        check_request_form(event.data)
    elif event.type == "tool/result" and "error" in check_object(event.data, "data"):
        blocks = as_list(as_object(event.data.get("message")).get("content"))
        if [(block.get("type"), block.get("isError") is True) for block in map(as_object, blocks)] != [
            ("tool-result", True)
        ]:
            raise Refusal("tool-result", "a result with an `error` needs one tool-result block with isError: true")


def _upgrade_data(row_type: str, data: Row) -> None:
    if row_type == "tool/result" and as_object(data.get("message")).get("role") == "user":
        data["message"] = _lift_result(data["message"])
    if row_type in MESSAGE_TYPES:
        _upgrade_message(data if row_type == "user/message" else as_object(data.get("message")))
    elif row_type in _MESSAGE_LISTS:
        for message in as_list(data.get(_MESSAGE_LISTS[row_type])):
            _upgrade_message(as_object(message))
    elif row_type == "tool/ptc-dispatch":
        _upgrade_blocks(data.get("content"))
    elif row_type == "compaction/summary":
        _upgrade_blocks(data.get("summary"))
        _upgrade_blocks(data.get("rawOutput", []))
    elif row_type == "team/message/queued" and type(data.get("message")) is dict:
        _upgrade_blocks(data["message"].get("content"))
    elif row_type == "request/header":
        tools = map(as_object, as_list(data["header"].get("tools")))
        if any("deferLoading" in tool for tool in tools):
            raise Refusal("request", "deferLoading does not exist before format 4")
    if row_type in ("assistant/message", "assistant/attempt"):
        _upgrade_stream(as_list(data.get("stream")))


def _lift_result(message: Row) -> Row:
    content = as_list(message.get("content"))
    block = as_object(content[0]) if len(content) == 1 else {}
    if block.get("type") != "tool-result":
        raise Refusal("tool-result", "before format 4, a result is a message with exactly one tool-result block")
    # Fields of the message and of its block stay apart, since a replacement must keep them all.
    own: Row = {name: message[name] for name in ("id", "source") if name in message}
    return {**block, **own, "role": "tool", "outer": {**message, "content": None}}


def _upgrade_message(message: Row) -> None:
    source = as_object(message.get("source"))
    if source.get("kind") == "plugin":
        plugin = check_part(source.get("plugin"), str, "source.plugin")
        source["kind"] = _SOURCE_KINDS.get(plugin, f"plugin:{plugin}")
    _upgrade_blocks(message.get("content"))


def _upgrade_blocks(content: Any) -> None:
    if type(content) is not list:
        raise Refusal("shape", "content: expected `array`")
    for block in content:
        if (kind := block.get("type") if type(block) is dict else None) != "text":
            block["type"] = _block_type(kind)


def _upgrade_stream(stream: list[Any]) -> None:
    for entry in map(as_object, stream):
        chunk = as_object(entry.get("chunk")) if entry.get("type") == "chunk" else {}
        if chunk.get("type") == "block-end":
            _upgrade_blocks([chunk.get("block")])
        elif chunk.get("type") == "block-start":
            chunk["blockType"] = _block_type(chunk.get("blockType"))


def _block_type(kind: Any) -> str:
    if type(kind) is not str:
        raise Refusal("shape", "content: a block needs a type")
    return kind if kind in old_shapes.BLOCK_TYPES else f"plugin:{kind}"
