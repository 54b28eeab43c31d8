"""A request to the scripted model, in one shape for all wire formats."""

from typing import Any, Literal

import msgspec

from harness.evidence.records import Record

Party = Literal["host", "engine"]
Purpose = Literal["turn", "title", "compaction", "side"]


class ToolSchema(msgspec.Struct):
    name: str
    description: str = ""
    parameters: Any = None


class ToolCall(msgspec.Struct):
    name: str
    arguments: Any
    id: str = ""


class Message(msgspec.Struct, omit_defaults=True):
    """A tool's result is a message of its own, with the role `tool` and a `call_id`."""

    role: str
    text: str = ""
    calls: list[ToolCall] = []
    call_id: str = ""
    is_error: bool = False
    reasoning: str = ""
    images: int = 0


class ModelRequest(Record, kw_only=True):
    """`prompt` names the script that answered, and `outcome` says how. A `side` request is a plugin's own."""

    model: str = ""
    system: str = ""
    schemas: list[ToolSchema] = msgspec.field(default_factory=list)
    messages: list[Message] = msgspec.field(default_factory=list)
    party: Party = "host"
    session: str = ""
    purpose: Purpose = "turn"
    prompt: str = ""
    outcome: str = ""

    @property
    def tools(self) -> tuple[str, ...]:
        return tuple(schema.name for schema in self.schemas)

    @property
    def results(self) -> list[Message]:
        """The tool results that came since the model last spoke."""
        spoke = max((index for index, message in enumerate(self.messages) if message.role == "assistant"), default=0)
        return [message for message in self.messages[spoke:] if message.role == "tool"]

    def mentions(self, text: str, role: str | None = None) -> bool:
        if role in (None, "system") and text in self.system:
            return True
        return any(text in message.text for message in self.messages if role in (None, message.role))
