"""A request to the scripted model, in one shape for all wire formats."""

import json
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

    @property
    def standing_text(self) -> str:
        """What comes before the conversation: the system prompt with its later updates, and the tools."""
        tools = [
            f"{tool.name} {tool.description} {json.dumps(tool.parameters, ensure_ascii=False)}" for tool in self.schemas
        ]
        return "\n".join([self.system, *(each.text for each in self.messages if each.role == "system"), *tools])

    @property
    def text(self) -> str:
        """Without the tools' results, which the model asked for."""
        said = (each.text for each in self.messages if each.role not in ("system", "tool"))
        return "\n".join([self.standing_text, *said])

    def mentions(self, text: str, role: str | None = None) -> bool:
        if role in (None, "system") and text in self.system:
            return True
        return any(text in message.text for message in self.messages if role in (None, message.role))
