"""Where a live session stands: which turn took a prompt, and whether its agent awaits the model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from harness.session_log.values import Row, as_list, as_object, as_text, text_of

INBOX = "agent/inbox/spliced"
# The source of the message by which a sub-agent's end wakes its parent.
SUBAGENT_NOTICE = "subagent-settled"
_STEP_ROWS = ("turn/start", "step/start", "assistant/message", "step/end", "turn/end")


@dataclass(frozen=True)
class Awaited:
    """What the agent's request was logged to hold. `tools` is None if that row is older than those at hand."""

    tools: frozenset[str] | None
    system_prompts: list[str]


def source_of(message: Row) -> Row:
    return as_object(message.get("source"))


def queued(rows: Sequence[Row]) -> Iterator[Row]:
    """The messages that entered the inbox. There a prompt is still as it was sent: plugins rewrite it later."""
    for row in rows:
        if row["type"] == INBOX:
            yield from map(as_object, as_list(row["data"].get("inserted")))


def taken_in(rows: Sequence[Row], is_wanted: Callable[[Row], bool]) -> int | None:
    """The number of the turn that took the first wanted message from the inbox: 0 while that is still to come, and
    None if no such message came or it was thrown away."""
    turn, queue, place = 0, None, 0
    for row in rows:
        data = as_object(row.get("data"))
        if row["type"] == "turn/start" or row["type"] == "step/start":
            turn = data["turn"]
        if row["type"] != INBOX:
            continue
        start, removed, inserted = data["start"], data.get("removedCount", 0), as_list(data.get("inserted"))
        if queue is None:
            if wanted := [at for at, message in enumerate(inserted) if is_wanted(as_object(message))]:
                queue, place = data["target"], start + wanted[0]
        elif queue == data["target"] and start + removed <= place:
            place += len(inserted) - removed
        elif queue == data["target"] and start <= place and not inserted:
            return None if data.get("outcome") else turn
    return None if queue is None else 0


def open_turn(rows: Sequence[Row]) -> int | None:
    last = _last_step_row(rows)
    return last["data"]["turn"] if last and last["type"] != "turn/end" else None


def awaited(rows: Sequence[Row]) -> Awaited | None:
    """None unless the agent has begun a step and has no reply yet."""
    if not (last := _last_step_row(rows)) or last["type"] != "step/start":
        return None
    headers = [as_object(row["data"].get("header")) for row in rows if row["type"] == "request/header"]
    tools = frozenset(as_text(tool.get("name")) for tool in as_list(headers[-1].get("tools"))) if headers else None
    prompts = [as_object(row["data"].get("message")) for row in rows if row["type"] == "system/message"]
    return Awaited(tools, [text for prompt in prompts if (text := text_of(prompt.get("content")))])


def woken_by_subagent(rows: Sequence[Row]) -> bool:
    """Whether the step under way began with a sub-agent's closing message."""
    for row in reversed(rows):
        if row["type"] == "step/start":
            return False
        if row["type"] == "user/message" and source_of(row["data"]).get("kind") == SUBAGENT_NOTICE:
            return True
    return False


def _last_step_row(rows: Sequence[Row]) -> Row | None:
    # A compaction rewrites earlier messages in rows of the same types.
    happened = (row for row in reversed(rows) if type(row.get("surfaceOp")) is not dict)
    return next((row for row in happened if row["type"] in _STEP_ROWS), None)
