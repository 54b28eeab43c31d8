"""The fields that the host demands of rows in format 4. It lets a row's data carry any others."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, ValidationError

_MAX_SAFE = 2**53 - 1

Whole = Annotated[int, Meta(ge=-_MAX_SAFE, le=_MAX_SAFE)]
Count = Annotated[int, Meta(ge=0, le=_MAX_SAFE)]
Positive = Annotated[int, Meta(ge=1, le=_MAX_SAFE)]
Name = Annotated[str, Meta(min_length=1)]
Flag = Literal[True] | UnsetType
MediaType = Literal["image/png", "image/jpeg", "image/webp", "image/gif"]
RequestReason = Literal["initial", "resume", "change", "series"]


def explain(error: ValidationError, subject: str) -> str:
    """Turn "Expected `int` - at `$.turn`" into "data.turn: expected `int`"."""
    problem, _, path = str(error).partition(" - at `$")
    return f"{subject}{path.rstrip('`')}: {problem[:1].lower()}{problem[1:]}"


class Shape(Struct, rename="camel", gc=False):
    pass


class Event(Shape, forbid_unknown_fields=True):
    type: str
    seq: Count
    time: Whole
    data: Any
    ignorable: Flag = UNSET
    surface_op: Any = UNSET
    source_event_seqs: Any = UNSET


class Replacement(Shape, forbid_unknown_fields=True):
    op: Literal["replace"]
    start_seq: Count
    end_seq: Count


class InTurn(Shape):
    turn: int


class InStep(InTurn):
    step: int


class Source(Shape):
    kind: Name
    plugin: Any = None


class Message(Shape):
    id: Name
    content: list[Any]


class UserMessage(Message):
    role: Literal["user"]
    source: Source


class QueuedMessage(Shape):
    source: Source
    role: Any = None
    content: Any = None


class Inbox(Shape):
    inserted: list[QueuedMessage]


class SystemSource(Shape):
    kind: Literal["system-prompt"]


class SystemMessage(Message):
    role: Literal["system"]
    source: SystemSource


class SystemRow(InStep):
    message: SystemMessage


class DeveloperMessage(Message):
    role: Literal["developer"]
    source: Source


class DeveloperRow(InStep):
    message: DeveloperMessage
    header_seq: Count | UnsetType = UNSET


class Route(Shape):
    provider: Name
    model: Name


class ModelSource(Route):
    kind: Literal["model"]


class AssistantMessage(Message):
    role: Literal["assistant"]
    source: ModelSource


class Attempt(InStep):
    stream: list[Any]


class AssistantRow(Attempt):
    message: AssistantMessage


class ToolCall(InStep):
    call_id: Name
    name: Any = UNSET
    arguments: Any = UNSET


class ToolSource(Shape):
    kind: Literal["tool"]
    call_id: Name


class ToolMessage(Message):
    role: Literal["tool"]
    source: ToolSource
    tool_call_id: Name
    is_error: bool = False


class ToolResult(Shape):
    message: ToolMessage
    turn: Any = None
    step: Any = None
    error: Any = UNSET


class Dispatch(Shape):
    sub_call_id: Name
    root_call_id: Name
    parent_call_id: Name


class ModelConfig(Route):
    reasoning_effort: Name | UnsetType = UNSET
    max_tokens: Any = UNSET


class AdapterDefaults(Shape, forbid_unknown_fields=True):
    reasoning_effort: Flag = UNSET
    max_tokens: Flag = UNSET


class RequestHeader(Shape):
    config: ModelConfig
    adapter_defaults: AdapterDefaults | UnsetType = UNSET
    tools: Any = None


class Request(Shape):
    header: RequestHeader
    reason: RequestReason
    starts_series: Flag = UNSET


class Retry(InStep):
    retry_id: Name
    retry: Count
    provider: Any = UNSET
    policy_key: Any = UNSET


class Titled(Shape):
    message_seqs: list[Count]


class TitleSource(Shape):
    kind: Literal["dsh-session-title-llm"]


class TitleMessage(Shape):
    role: Literal["user"]
    source: TitleSource
    content: tuple[dict[str, Any]]


class TitleRequest(Titled):
    messages: tuple[TitleMessage]


class Command(Shape):
    command_id: Name


class CommandDone(Command):
    kind: Any = None
    source_event_seq: Count | UnsetType = UNSET


class CompactionStart(Shape):
    compaction_id: Name
    turn: Count | None
    source_command_id: Any = UNSET


class Range(Shape):
    start: Count
    end: Count


class Shadow(Shape):
    shadowed_range: Range
    shadowed_seqs: list[Count]


class Delivered(Shape):
    session_format_version: Count = 0


class Delivery(Shape):
    session_id: Name
    through_seq: Count


class Child(Shape):
    version: Literal[0, 1, 2]
    child_id: str
    child_created_at: Count
    mode: Literal["continuable", "one-shot", "external", "unknown"]
    label: str | UnsetType = UNSET


class OffloadTarget(Shape, forbid_unknown_fields=True):
    seq: Count
    image_indexes: Annotated[list[Count], Meta(min_length=1)]


class Offload(Shape, forbid_unknown_fields=True):
    targets: Annotated[list[OffloadTarget], Meta(min_length=1)]


class TextBlock(Shape):
    text: str


class CallBlock(Shape):
    id: Name
    name: Name
    arguments: str


class Size(Shape):
    width: Positive
    height: Positive


class Image(Size):
    attachment_id: Name
    media_type: MediaType
    bytes: Count
    name: str | UnsetType = UNSET
    original_dimensions: Size | UnsetType = UNSET


class ImageBlock(Shape):
    attachment: Image
