"""Turns, the steps in them, and the tool calls and retries in those."""

import re
from collections.abc import Hashable
from typing import Any

from msgspec import UNSET, convert

from harness.session_log.findings import Refusal
from harness.session_log.rules.shapes import Dispatch, Event, InStep, InTurn, Retry, ToolCall, ToolResult
from harness.session_log.values import Row, as_object, fingerprint, identity

# The host compares a repair with its own wording.
NOT_STARTED_TEXT = (
    "The tool call was interrupted before the Harness recorded it as started. Retry it if it is still needed."
)
_DISPATCH_FIELDS = ("parentCallId", "name", "arguments")


class Progress:
    def __init__(self) -> None:
        self.turn: int | None = None
        self.step: int | None = None
        self.provider: str | None = None
        # The block that announced each unanswered call, until the call starts; then None.
        self.calls: dict[str, Row | None] = {}
        self._turns = 0
        self._steps = 0
        self._roots: dict[str, str] = {}
        self._dispatched: dict[str, int] = {}
        self._retry_chains: dict[Hashable, Retry] = {}
        self._retries: dict[tuple[str, int], Retry | None] = {}

    def need_turn(self) -> None:
        if self.turn is None:
            raise Refusal("turn", "this row may only stand inside a turn, and none is open")

    def need_step(self, turn: Any, step: Any) -> None:
        if step != self.step or turn != self.turn or type(step) is not int or type(turn) is not int:
            now = "no step is open" if self.step is None else f"turn {self.turn}, step {self.step} is open"
            raise Refusal("step", f"the row says turn {turn}, step {step}, but {now}")

    def start_turn(self, event: Event) -> None:
        turn = convert(event.data, InTurn).turn
        if self.turn is not None:
            raise Refusal("turn", f"turn {turn} starts while turn {self.turn} is open")
        if turn != self._turns + 1:
            raise Refusal("turn", f"turn {turn} starts where turn {self._turns + 1} is due")
        self.turn = self._turns = turn
        self._steps = 0

    def end_turn(self, event: Event) -> None:
        turn = convert(event.data, InTurn).turn
        if turn != self.turn:
            raise Refusal("turn", f"turn {turn} ends, but it is not open")
        if self.step is not None:
            raise Refusal("step", f"turn {turn} ends while its step {self.step} is open")
        self.turn = None

    def start_step(self, event: Event) -> None:
        at = convert(event.data, InStep)
        if at.turn != self.turn:
            raise Refusal("turn", f"a step starts in turn {at.turn}, which is not open")
        if self.step is not None:
            raise Refusal("step", f"step {at.step} starts while step {self.step} is open")
        if at.step != self._steps + 1:
            raise Refusal("step", f"step {at.step} starts where step {self._steps + 1} is due")
        self.step = self._steps = at.step

    def end_step(self, event: Event) -> None:
        at = convert(event.data, InStep)
        self.need_step(at.turn, at.step)
        if self.calls:
            raise Refusal("tool-unanswered", f"the step ends, but tool call {next(iter(self.calls))} has no result")
        self.step = None

    def announce(self, block: Row) -> None:
        call_id = block.get("id")
        if type(call_id) is not str or not call_id:
            raise Refusal("tool-call", "a tool-call block needs an id")
        if call_id in self.calls:
            raise Refusal("tool-call", f"tool call {call_id} is announced twice")
        self.calls[call_id] = block

    def start_call(self, event: Event) -> None:
        call = convert(event.data, ToolCall)
        self.need_step(call.turn, call.step)
        block = self.calls.get(call.call_id)
        if block is None:
            problem = "has started already" if call.call_id in self.calls else "is in no assistant message before it"
            raise Refusal("tool-call", f"tool call {call.call_id} {problem}; each needs one tool-call block")
        for name, value in (("name", call.name), ("arguments", call.arguments)):
            announced = block.get(name, UNSET)
            if value != announced or (type(value) is not str and identity(value) != identity(announced)):
                raise Refusal("tool-call", f"tool call {call.call_id} and its tool-call block differ in `{name}`")
        self.calls[call.call_id] = None

    def answer(self, event: Event, result: ToolResult) -> None:
        self.need_step(result.turn, result.step)
        call_id = result.message.tool_call_id
        if call_id not in self.calls:
            raise Refusal("tool-result", f"this is a result for {call_id}, but no such tool call is waiting")
        if self.calls.pop(call_id) is not None and not _is_repair(event, result):
            raise Refusal("tool-result", f"this is a result for {call_id}, which has no tool/call row")

    def dispatch(self, event: Event) -> None:
        """A call made by code inside run_code, at its start or its end."""
        call = convert(event.data, Dispatch)
        self.need_turn()
        sub, root = call.sub_call_id, call.root_call_id
        if call.parent_call_id != root and self._roots.get(call.parent_call_id) != root:
            raise Refusal("dispatch", f"the parent of {sub} was not called from {root}")
        details = fingerprint({name: event.data[name] for name in _DISPATCH_FIELDS if name in event.data})
        if event.type.endswith("-start"):
            if sub in self._roots:
                raise Refusal("dispatch", f"{sub} starts twice")
            self._roots[sub], self._dispatched[sub] = root, details
        elif self._dispatched.pop(sub, None) != details or self._roots[sub] != root:
            raise Refusal("dispatch", f"{sub} ends, but no call with these ids, name and arguments is running")

    def schedule_retry(self, event: Event) -> None:
        retry = convert(event.data, Retry)
        if (retry.turn, retry.step) != (self.turn, self._steps) or retry.provider != (self.provider or UNSET):
            raise Refusal("retry", "a retry must name the open turn, its latest step and the provider in use")
        chain = (retry.turn, retry.step, retry.provider, identity(retry.policy_key))
        last = self._retry_chains.get(chain)
        if retry.retry != (last.retry + 1 if last else 1):
            raise Refusal("retry", "retries must count up from 1")
        if (retry.retry_id != last.retry_id) if last else ((retry.retry_id, 1) in self._retries):
            raise Refusal("retry", "each run of retries needs one retryId of its own")
        self._retry_chains[chain] = self._retries[retry.retry_id, retry.retry] = retry

    def start_retry(self, event: Event) -> None:
        retry = convert(event.data, Retry)
        scheduled = self._retries.get((retry.retry_id, retry.retry))
        if scheduled is None or (scheduled.turn, scheduled.step) != (retry.turn, retry.step):
            raise Refusal("retry", "no such retry is waiting to start")
        self._retries[retry.retry_id, retry.retry] = None


def repaired_seq(cause: str, message_id: str, call_id: str) -> int | None:
    """The host names the result that it makes up for a call after the cause, the call and the row's seq."""
    found = re.fullmatch(rf"{cause}-tool-result-{re.escape(call_id)}-(0|[1-9][0-9]{{0,14}})", message_id)
    return int(found[1]) if found else None


def check_fork_result(event: Event, result: ToolResult, replaced: int | None) -> None:
    """A fork answers the calls that had not started in its parent with results of one exact form."""
    message, error = result.message, as_object(result.error)
    if error.get("code") != "TOOL_NOT_STARTED" or not message.id.startswith("forked-tool-result-"):
        return
    block = as_object(message.content[0]) if len(message.content) == 1 else {}
    if (
        repaired_seq("forked", message.id, message.tool_call_id) != (event.seq if replaced is None else replaced)
        or event.source_event_seqs != (UNSET if replaced is None else [replaced])
        or error.get("name") != "ToolNotStartedError"
        or block.get("type") != "text"
        or type(block.get("text")) is not str
    ):
        raise Refusal("tool-result", "this is not the form in which a fork answers a call that had not started")


def _is_repair(event: Event, result: ToolResult) -> bool:
    message, error = result.message, as_object(result.error)
    if (error.get("name"), error.get("code")) != ("ToolNotStartedError", "TOOL_NOT_STARTED"):
        return False
    if message.id.startswith("forked-tool-result-"):
        return True
    blocks = [(block.get("type"), block.get("text")) for block in map(as_object, message.content)]
    return (
        event.source_event_seqs is UNSET
        and repaired_seq("interrupted", message.id, message.tool_call_id) is not None
        and blocks == [("text", NOT_STARTED_TEXT)]
    )
