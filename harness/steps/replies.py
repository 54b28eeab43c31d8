"""The entries of `replies`: what the scripted model answers to one request."""

from typing import Annotated, Any, Final, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from harness.drivers.llm import answers as steps
from harness.evidence.model import ToolCall
from harness.steps.context import Context
from harness.steps.keys import Arguments, Name
from harness.system.documents import Section

# Each kind of reply, and the other keys that go with it.
MANNER = {"reasoning", "usage", "split"}
KINDS = {
    "call": {"text", "arguments", *MANNER},
    "calls": {"text", *MANNER},
    "error": {"text"},
    "echo": set(),
    "stall": MANNER,
    "cut": MANNER,
    "max_tokens": MANNER,
}
ENDINGS: Final = ("stall", "cut", "max_tokens")
Count = Annotated[int, Field(ge=0, le=10**9)]
Place = Annotated[int, Field(ge=1)]


class Call(Section):
    """A call of a tool."""

    call: Name
    """The tool's name."""
    arguments: Arguments = Field(default_factory=dict)
    """The tool's arguments."""


class Usage(Section):
    """The tokens that the provider reports."""

    input: Count = 1
    """The tokens of the request, without the cached ones."""
    output: Count = 1
    """The tokens of the reply."""
    cached: Count = 0
    """The tokens of the request that came from the provider's cache."""


class Reply(Section):
    """The answer to one model request."""

    text: str = ""
    """What the model says, or the message of an `error`."""
    call: Name | None = None
    """Call this tool. The next reply answers the request that brings its result."""
    arguments: Arguments = Field(default_factory=dict)
    """The arguments of `call`."""
    calls: Annotated[list[Call], Field(min_length=1)] | None = None
    """Call several tools at once."""
    echo: Literal[True] | None = None
    """Say what the last tool calls returned."""
    error: Annotated[int, Field(ge=400, le=599)] | None = None
    """Answer with this HTTP status."""
    stall: str | None = None
    """Say this and keep the stream open. The turn goes on running while later steps act."""
    cut: str | None = None
    """Say this and drop the connection."""
    max_tokens: str | None = None
    """Say this and stop at the output limit. The turn ends as `max-tokens`."""
    reasoning: str = ""
    """What the model thinks before it answers."""
    usage: Usage = Field(default_factory=Usage)
    """The tokens that the provider reports."""
    split: Place | list[Place] = Field(default_factory=list)
    """Stream the text, reasoning and arguments in pieces of this many characters. A list gives the places to cut at."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        given = self.model_fields_set
        kind = next((kind for kind in KINDS if kind in given), "text")
        if kind not in given:
            raise ValueError(f"a reply is a text, or has a value for one of: {', '.join(KINDS)}")
        if others := given - {kind, *KINDS.get(kind, MANNER)}:
            raise ValueError(f"{min(others)!r} does not go with {kind!r}. Start another reply with '- '.")
        return self

    def scripted(self, context: Context) -> steps.Step:
        text = str(context.fill(self.stall or self.cut or self.max_tokens or self.text))
        if self.echo:
            return steps.echo
        if self.error:
            return steps.http_error(self.error, text or "scripted error")
        calls = self.calls or ([Call(call=self.call, arguments=self.arguments)] if self.call else [])
        return steps.Reply(
            text,
            tuple(ToolCall(each.call, context.fill(each.arguments)) for each in calls),
            next((ending for ending in ENDINGS if getattr(self, ending) is not None), "complete"),
            str(context.fill(self.reasoning)),
            steps.Usage(**self.usage.model_dump()),
            self.split,
        )


def _as_reply(value: Any) -> Any:
    return value if isinstance(value, dict) else {"text": value}


Replies = list[Annotated[Reply, BeforeValidator(_as_reply, json_schema_input_type=Reply | str)]]
