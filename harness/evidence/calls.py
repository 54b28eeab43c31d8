"""The record of made-up calls. Each is stored whole, so that it can be judged again with no host, or sent again."""

import json
from typing import Any, Literal, Self

import msgspec

from harness.evidence.contribution import Logged, Thrown
from harness.evidence.guard import Outside
from harness.evidence.records import Record
from harness.system import pointers

JOURNAL = "calls"

Origin = Literal["schema", "sample", "plugin", "code", "guess", "data"]
"""Where a value came from: we chose it within the schema; the author gave it; the plugin gave it, in an answer or an
example; its code compares with it; nothing says what belongs there, and we guessed; or it is a JSON document with
fields that we made up."""

Way = Literal["direct", "turn", "code"]
"""How a tool is called: by the host's tool service alone, by the model in a turn, or from a program in run_code."""

Condition = Literal[
    "",
    "dropped", "401", "429", "500", "html", "empty",
    "no login", "foreign origin", "foreign host",
    "made-up reply", "full disk",
]  # fmt: skip
"""What we did to a call: how its online services failed; who sent it; that they gave what `/reply` holds; or that its
first write failed."""
SERVICE_FAILURES: tuple[Condition, ...] = ("dropped", "401", "429", "500", "html", "empty")
STRANGERS: tuple[Condition, ...] = ("foreign origin", "foreign host", "no login")
_CONDITIONS = {
    "dropped": "its online service drops the connection",
    "html": "its online service answers with a web page",
    "empty": "its online service answers with an empty body",
    "full disk": "one write fails",
}

Outcome = Literal["answered", "refused", "invalid", "unusable", "hung", "waits", "froze", "crashed"]
"""The host calls an answer `invalid` if it breaks its schema or cannot be rendered. One that `waits` was cancelled by
us while something could still have ended it. `froze` and `crashed` are said of the host."""


class Link(msgspec.Struct, frozen=True):
    """The earlier answer that a value was taken from, and a regular expression whose group finds it there."""

    call: int
    pattern: str


class Input(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What one contribution is sent. Its kind decides what `value` holds.

    `origins` and `links` go by JSON Pointer into `value`, and leave out what has only one valid value.
    `open_parts` are the objects of which no schema says what they must hold. With `is_traced`, we watch what the code
    reads and compares, which may change what it does.
    """

    kind: str
    name: str
    value: dict[str, Any] = {}
    origins: dict[str, Origin] = {}
    links: dict[str, Link] = {}
    open_parts: tuple[str, ...] = ()
    preset: str = ""
    way: Way = "direct"
    condition: Condition = ""
    is_traced: bool = False

    @property
    def target(self) -> tuple[str, str]:
        return self.kind, self.name

    @property
    def key(self) -> str:
        """Equal for inputs that send the same thing in the same way."""
        return json.dumps([self.target, self.value, self.preset, self.way, self.condition, self.is_traced])

    def from_origin(self, *origins: Origin) -> list[str]:
        return [pointer for pointer, origin in self.origins.items() if origin in origins]

    def but(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)

    def putting(self, pointer: str, value: Any, origin: Origin) -> Self:
        rest = self._forgetting(pointer)
        return rest.but(value=pointers.put(self.value, pointer, value), origins=rest.origins | {pointer: origin})

    def id_at(self, pointer: str) -> Any:
        """The value that a link may give. Of a path, that is the last segment."""
        value = pointers.get(self.value, pointer)
        return value.rpartition("/")[2] if pointer == "/path" else value

    def with_id(self, pointer: str, value: Any) -> Self:
        whole = f"{self.value['path'].rpartition('/')[0]}/{value}" if pointer == "/path" else value
        return self.but(value=pointers.put(self.value, pointer, whole))

    def without(self, pointer: str) -> Self:
        return self._forgetting(pointer).but(value=pointers.without(self.value, pointer))

    def _forgetting(self, pointer: str) -> Self:
        return self.but(
            origins={at: origin for at, origin in self.origins.items() if not pointers.is_within(at, pointer)},
            links={at: link for at, link in self.links.items() if not pointers.is_within(at, pointer)},
        )


class Trace(msgspec.Struct, frozen=True):
    """What the code did with a traced input.

    `compared` and `patterns` map a pointer to the texts and regular expressions that its value met. `missing` are the
    pointers that were read and held nothing, and `seen` the parts of the input whose reading we could follow.
    """

    compared: dict[str, list[str]] = {}
    patterns: dict[str, list[str]] = {}
    missing: list[str] = []
    seen: list[str] = []


class FunctionRun(msgspec.Struct, frozen=True):
    """A function by its place in a shipped file, in UTF-16 units. `unentered` counts those that have never run."""

    file: str
    start: int
    end: int
    unentered: int


class Entered(msgspec.Struct, frozen=True):
    """The plugin's code that a call ran. `reached` are the sites of earlier errors that it got to."""

    first_time: int = 0
    functions: list[FunctionRun] = []
    reached: list[str] = []


class Answer(msgspec.Struct, kw_only=True, omit_defaults=True):
    """`text` is what the model or the user got, and `value` the data behind it. `status` is that of a route.

    A direct call `needs_turn` if it asked for an approval, which the host gives only in a turn.
    """

    outcome: Outcome = "answered"
    text: str = ""
    value: Any = None
    status: int = 0
    content_type: str = ""
    has_half_surrogate: bool = False
    needs_turn: bool = False

    @property
    def whole(self) -> str:
        """All that a later call may take a value from."""
        return self.text if self.value in (None, self.text) else f"{self.text}\n{as_json(self.value)}"


class Call(Record, kw_only=True):
    """One use of a contribution. `shown` is its input as a user would write it, and `when` the part of the trial.

    `tests` is the number of the call about which this one was to settle a doubt.
    """

    number: int
    plugin: str = ""
    input: Input
    shown: str = ""
    when: str = ""
    tests: int = 0
    seconds: float = 0
    answer: Answer = msgspec.field(default_factory=Answer)
    errors: list[Thrown] = msgspec.field(default_factory=list)
    logged: list[Logged] = msgspec.field(default_factory=list)
    outside: list[Outside] = msgspec.field(default_factory=list)
    entered: Entered = msgspec.field(default_factory=Entered)
    trace: Trace | None = None

    @property
    def stops(self) -> list[Outside]:
        return [each for each in self.outside if each.is_stop]

    @property
    def writes(self) -> list[str]:
        return [each.target for each in self.outside if each.kind == "write" and each.outcome == "allowed"]

    @property
    def is_plain(self) -> bool:
        """Whether we left it and its world alone, but for the guard."""
        return not (self.input.condition or self.input.is_traced)


def in_words(condition: Condition) -> str:
    usual = f"its online service answers {condition}" if condition.isdecimal() else condition
    return f"when {_CONDITIONS.get(condition, usual)}"


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
