"""What the observer saw of a plugin inside the host: what it registered, threw and logged."""

from typing import Any, Literal

import msgspec

from harness.evidence.records import Record


def label(kind: str, name: str) -> str:
    """A contribution's name in the report and in the config."""
    return f"/{name}" if kind == "command" else name


class Registered(msgspec.Struct, frozen=True, kw_only=True):
    """Something in one of the host's lists. `plugin` is empty if its `row` loads one of the host's own modules.

    `schema` describes a tool's or RPC method's arguments. `source` is the code of a command's or route's handler.
    """

    kind: str
    name: str
    plugin: str = ""
    row: str = ""
    runs: int = 0
    description: str = ""
    schema: dict[str, Any] = {}
    hint: str = ""
    source: str = ""
    text: str = ""
    prefix: bool = False
    methods: list[str] = []

    @property
    def label(self) -> str:
        return label(self.kind, self.name)


class Logged(Record, kw_only=True):
    """A line for the host's logger or the console. Of the host's own, with no `plugin`, only warnings and errors."""

    plugin: str = ""
    level: str
    text: str


class Thrown(Record, kw_only=True):
    """An error from a plugin's code. `kind` and `name` are what it escaped from; without them it was only logged.

    Its `nature` is `mistake` if it is wrong whatever the input, `file` if a file or folder of the plugin's own is
    missing, `value` if a built-in function refused a value, and otherwise `deliberate`.
    """

    id: str
    plugin: str
    nature: Literal["mistake", "file", "value", "deliberate"]
    error: str
    kind: str = ""
    name: str = ""
    file: str = ""
    line: int = 0
    code: str = ""
    logged: list[str] = msgspec.field(default_factory=list)

    @property
    def label(self) -> str:
        return label(self.kind, self.name)

    @property
    def message(self) -> str:
        """Without its class, which the host drops when it passes an error on."""
        return self.error.partition(": ")[2]

    @property
    def place(self) -> str:
        """In the author's own sources, if the package has a source map."""
        return f"{self.file}:{self.line}" if self.file else ""

    @property
    def is_unheard(self) -> bool:
        """Whether it escaped from something that runs by itself, with no caller who could be refused."""
        return self.kind in ("hook", "projection", "watcher") or self.kind.startswith("prompt ")

    @property
    def is_programming_error(self) -> bool:
        """The scripted model's answers are no JSON, though a real model's might be."""
        is_slip = self.nature in ("file", "value") and "JSON" not in self.error
        return self.nature == "mistake" or (is_slip and self.is_unheard)


class Use(Record, kw_only=True):
    """The first run of something that a plugin registered, or a new `value` from a tool or a part of the prompt."""

    plugin: str
    kind: str
    name: str
    value: Any = None


class PendingCall(msgspec.Struct, frozen=True):
    """It `waits` for a long timer, a connection or a process of its own. Nothing of its own can wake one `stuck`."""

    kind: str
    name: str
    age: float
    state: Literal["works", "waits", "polls", "stuck"]


Outcome = Literal["answered", "refused", "rejected", "invalid", "unusable", "hung", "waits"]


class Attempt(msgspec.Struct, kw_only=True):
    """One use of a contribution. `text` is what the model or the user got, and `stopped` what the guard held back.

    A route's 4xx is `rejected`. The host calls an answer `invalid` if it breaks its schema or cannot be rendered.
    `free` are the values in the input that no schema dictated, `guessed` the names of those whose type we guessed
    (or "" for a whole shape), and `about` is what the contribution says of its input. It `is_incomplete` if it
    leaves out fields that the plugin reads, and that no schema calls optional.
    """

    input: str
    outcome: Outcome = "answered"
    text: str = ""
    # What a tool gave the host, which the model does not get if it is invalid.
    returned: str = ""
    errors: list[Thrown] = []
    stopped: list[str] = []
    free: list[object] = []
    guessed: list[str] = []
    about: str = ""
    is_incomplete: bool = False
