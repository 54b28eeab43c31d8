"""The five kinds of message, and the request header that declares the tools."""

from typing import Any

from msgspec import UNSET, convert

from harness.session_log.findings import Refusal
from harness.session_log.rules import content, shapes
from harness.session_log.rules.ledger import Compactions, Titles
from harness.session_log.rules.progress import Progress, check_fork_result
from harness.session_log.rules.shapes import Event
from harness.session_log.rules.surface import Surface
from harness.session_log.values import Row, as_list, as_object, as_text, fingerprint


def check_request_form(data: Any) -> None:
    """The host leaves empty parts out of a header, and refuses one that has them."""
    header = as_object(as_object(data).get("header"))
    if header.get("tools") == [] or header.get("adapterDefaults") == {}:
        raise Refusal("request", "an empty `tools` or `adapterDefaults` must be left out")


class Messages:
    def __init__(self, progress: Progress, surface: Surface, titles: Titles, compactions: Compactions) -> None:
        self._progress, self._surface, self._titles, self._compactions = progress, surface, titles, compactions
        self._results: dict[int, int] = {}
        self._addable: dict[int, frozenset[str]] = {}
        self._tool_sets: dict[frozenset[str], frozenset[str]] = {}

    def user(self, event: Event) -> None:
        message = convert(event.data, shapes.UserMessage)
        if message.source.kind == "user":
            self._titles.prompts.add(event.seq)
        else:
            content.check_source(message.source)
        if content.check_blocks(message.content):
            self._surface.note_images(event.seq, message.content)
        if self._surface.place(event) and message.source.kind == "compact-checkpoint":
            self._compactions.owner(event.data["source"])

    def inbox(self, event: Event) -> None:
        if type(event.data) is dict:
            for message in convert(event.data, shapes.Inbox).inserted:
                content.check_source(message.source)
                content.check_blocks(message.content)
                if message.role == "developer":
                    raise Refusal("shape", "data.inserted: a developer message cannot be queued")

    def system(self, event: Event) -> None:
        row = convert(event.data, shapes.SystemRow)
        self._progress.need_step(row.turn, row.step)
        content.check_system_blocks(row.message.content)
        self._surface.place(event)

    def developer(self, event: Event) -> None:
        row = convert(event.data, shapes.DeveloperRow)
        self._progress.need_step(row.turn, row.step)
        content.check_source(row.message.source)
        content.check_blocks(row.message.content, content.RETIRED_BLOCK)
        changes = [block for block in map(as_object, row.message.content) if block.get("type") in content.TOOL_CHANGES]
        added = [block for block in changes if block["type"] == "tool-addition"]
        if not all(as_text(block.get("toolName")) for block in changes) or any("tool" in block for block in added):
            raise Refusal("tool-change", "a tool is added or removed by its toolName alone")
        if bool(added) == (row.header_seq is UNSET):
            raise Refusal("tool-change", "headerSeq must be there if tools are added, and only then")
        for name in (block["toolName"] for block in added):
            if row.header_seq is UNSET or name not in self._addable.get(row.header_seq, ()):
                raise Refusal("tool-change", f"seq {row.header_seq} is no request header that defines {name} once")
        self._surface.place(event)

    def attempt(self, event: Event) -> None:
        row = convert(event.data, shapes.Attempt)
        self._progress.need_step(row.turn, row.step)
        content.check_stream(row.stream)

    def assistant(self, event: Event) -> None:
        row = convert(event.data, shapes.AssistantRow)
        self._progress.need_step(row.turn, row.step)
        for block in row.message.content:
            if type(block) is not dict:
                raise Refusal("shape", "data.message.content: every block must be an object")
            if (kind := block.get("type")) == "tool-call":
                self._progress.announce(block)
            elif kind != "text":
                content.check_blocks([block])
        content.check_stream(row.stream)
        self._surface.place(event)

    def tool_result(self, event: Event) -> None:
        result = convert(event.data, shapes.ToolResult)
        message = result.message
        if message.tool_call_id != message.source.call_id:
            raise Refusal("tool-result", "toolCallId differs from source.callId")
        if content.check_blocks(message.content):
            self._surface.note_images(event.seq, message.content)
        self._results[event.seq] = fingerprint({**event.data, "message": {**event.data["message"], "content": None}})
        hidden = self._surface.place(event)
        if result.error is not UNSET:
            if not message.is_error:
                raise Refusal("tool-result", "a result with an `error` needs isError: true")
            check_fork_result(event, result, hidden[0] if hidden else None)
        if hidden is None:
            self._progress.answer(event, result)
            return
        self._progress.need_turn()
        if len(hidden) > 1 or self._results.pop(hidden[0], None) != self._results[event.seq]:
            raise Refusal("tool-result", "a result may replace only one result, and change only its content")

    def request(self, event: Event) -> None:
        header = convert(event.data, shapes.Request).header
        self._progress.need_turn()
        self._progress.provider = header.config.provider
        check_request_form(event.data)
        if "system" in event.data["header"]:
            raise Refusal("request", "the system prompt belongs in a system/message row, not in the header")
        if any(name not in event.data["header"]["config"] for name in event.data["header"].get("adapterDefaults", ())):
            raise Refusal("request", "adapterDefaults names a setting that config lacks")
        tools = [tool for tool in as_list(header.tools) if type(tool) is dict]
        if any(tool.get("deferLoading", True) is not True for tool in tools):
            raise Refusal("request", "deferLoading must be true or left out")
        addable = frozenset() if None in as_list(header.tools) else _defined_once(tools)
        self._addable[event.seq] = self._tool_sets.setdefault(addable, addable)


def _defined_once(tools: list[Row]) -> frozenset[str]:
    complete: dict[str, bool] = {}
    for tool in tools:
        if type(name := tool.get("name")) is str:
            whole = type(tool.get("description")) is str and type(tool.get("parameters")) is dict
            complete[name] = whole and name not in complete
    return frozenset(filter(complete.get, complete))
