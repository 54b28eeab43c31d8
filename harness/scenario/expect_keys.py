"""The keys under a step's `expect`."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from harness.expectations.keys import ExpectedTools, Name
from harness.system.documents import RelativePath, Section, suggest
from harness.system.fields import Seconds


def one_of(*words: str) -> BeforeValidator:
    """Takes a word of a Literal in any letter case, and names the nearest for a wrong one."""

    def read(value: Any) -> str:
        if (word := str(value).strip().lower()) not in words:
            raise ValueError(f"unknown word {value!r}. {suggest(word, words)}")
        return word

    return BeforeValidator(read)


def as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


Texts = Annotated[list[Name], BeforeValidator(as_list, json_schema_input_type=list[Name] | Name)]
Kept = Annotated[Literal["preset", "tools", "history", "turns"], one_of("preset", "tools", "history", "turns")]
RowPhase = Annotated[Literal["active", "inactive"], one_of("active", "inactive")]


class NotEmpty(Section):
    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not any(getattr(self, name) for name in self.model_fields_set):
            raise ValueError(f"this checks nothing. Give a value for one of: {', '.join(type(self).model_fields)}")
        return self


class ToolResult(Section):
    """The turn's last call of a tool."""

    tool: Name
    """The tool's name."""
    contains: str = ""
    """Text that the result must hold."""
    error: bool = False
    """Whether the result must be an error. Otherwise it must not be one."""


class RequestText(NotEmpty):
    """The turn's first model request."""

    contains: Texts = Field(default_factory=list)
    """Texts that its system prompt or messages must hold."""
    lacks: Texts = Field(default_factory=list)
    """Texts that they must not hold."""
    names_only_offered_tools: bool = False
    """No text in it may tell the model to call a tool that it does not offer."""


class Sight(Section):
    """Something that the open page must show."""

    text: str = ""
    """Text to look for."""
    selector: str = ""
    """A CSS or Playwright selector. With `text`, the element must hold that text."""
    within: Seconds | None = None
    """How many seconds to wait for it. Default: the page's deadline."""

    @model_validator(mode="after")
    def _has_a_target(self) -> Self:
        if not self.text.strip() and not self.selector.strip():
            raise ValueError("add `text` or `selector`")
        return self


class Expect(NotEmpty):
    """What must hold now. It is checked in the order of these keys."""

    rows: dict[Name, RowPhase] = Field(default_factory=dict)
    """Row id -> its state."""
    preset: Name | None = None
    """The session's preset."""
    answered_by: Annotated[Literal["host", "engine"], one_of("host", "engine")] | None = None
    """Who answered the session's latest turn: the host's own model, or an ACP engine."""
    reply: Name | None = None
    """Text that the turn's reply must hold."""
    tools: ExpectedTools | None = None
    """The tools that the turn's first model request offers."""
    request: RequestText | None = None
    """What the turn's first model request says."""
    result: ToolResult | None = None
    """A tool's result in the turn."""
    kept: Annotated[list[Kept], BeforeValidator(as_list, json_schema_input_type=list[Kept] | Kept)] = Field(
        default_factory=list
    )
    """What the turn has kept of the turn before it. `turns`: the stored log holds every turn so far."""
    log: Annotated[Literal["valid"], one_of("valid")] | None = None
    """The session's stored log opens, by our rules and by the host's."""
    workspace: dict[RelativePath, str | None] = Field(default_factory=dict)
    """Path under the sessions' working folder -> text that the file must hold."""
    home: Annotated[Literal["untouched"], one_of("untouched")] | None = None
    """Nothing but caches was written to the user's home, which is not DSH_HOME here."""
    page: Sight | None = None
    """What the open page must show."""

    @property
    def turns_needed(self) -> int:
        if set(self.kept) - {"turns"}:
            return 2
        return int(any((self.answered_by, self.reply, self.tools, self.request, self.result)))
