"""What the observer saw of a plugin inside the host: what it registered, threw and logged."""

from typing import Any, Literal

import msgspec

from harness.evidence.records import Record


class Registered(msgspec.Struct, frozen=True, kw_only=True):
    """Something in one of the host's lists. `plugin` is empty if its `row` loads one of the host's own modules.

    `label` is its name in reports and in the config. `schema` describes a tool's or RPC method's arguments.
    A tool `is_conditional` if it was registered with `when`. `auth` is what a route declares about the login.
    """

    kind: str
    name: str
    label: str
    plugin: str = ""
    row: str = ""
    runs: int = 0
    description: str = ""
    schema: Any = {}
    hint: str = ""
    text: str = ""
    prefix: bool = False
    methods: list[str] = []
    is_conditional: bool = False
    auth: str = ""


class Logged(Record, kw_only=True):
    """A line for the host's logger or the console. Of the host's own, with no `plugin`, only warnings and errors."""

    plugin: str = ""
    level: str
    text: str


class Thrown(Record, kw_only=True):
    """The facts of an error. `plugin` owns the nearest code on its stack that is not the host's.

    fate:     it escaped from the contribution `kind` and `name`; it was only logged; or it was caught
    raiser:   somebody's `throw`; the engine at an expression, in the built-in function `builtin`, or in code that was
              made from text; one of Node's modules; or the browser, for a request, an address or a permission
    thrower:  whose code stands at the top of its stack
    lacks:    what the plugin missed that it should have shipped or made
    site:     its exact place in the code that ran. `file` and `line` are in the author's sources

    If a listener `gave_nothing` where it was to pass a decision on, the error is what its caller made of that.
    """

    plugin: str
    error: str
    fate: Literal["escaped", "logged", "caught"]
    raiser: Literal["hand", "engine", "builtin", "evaluated", "node", "browser"]
    thrower: Literal["plugin", "library", "host"] = "plugin"
    lacks: Literal["", "file", "folder", "module"] = ""
    builtin: str = ""
    error_code: str = ""
    kind: str = ""
    name: str = ""
    has_caller: bool = False
    gave_nothing: bool = False
    site: str = ""
    file: str = ""
    line: int = 0
    code: str = ""
    logged: list[str] = msgspec.field(default_factory=list)

    @property
    def error_class(self) -> str:
        return self.error.partition(": ")[0]

    @property
    def message(self) -> str:
        """Without its class, which the host drops when it passes an error on."""
        return self.error.partition(": ")[2]

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file else ""

    @property
    def is_unheard(self) -> bool:
        """Whether it escaped from something that runs by itself, with no caller who could be refused."""
        return self.fate == "escaped" and not self.has_caller


class Use(Record, kw_only=True):
    """The first run of something that a plugin registered, or a new `value` for the model.

    That is the text of a part of the prompt, or that of a message which a listener adds to the conversation.
    """

    plugin: str
    kind: str
    name: str
    value: Any = None


class Placed(msgspec.Struct, frozen=True, kw_only=True):
    """Something with a line in a plugin's sources, if that is known."""

    file: str = ""
    line: int = 0
    code: str = ""

    @property
    def source_line(self) -> str:
        return f"{self.file}:{self.line}  {self.code}" if self.file else ""


class Runs(Placed, frozen=True, kw_only=True):
    """A callback's runs for one `subject`, such as a type of row or a tool.

    In `troubled` of them it logged or threw an error. The latest has this `text`, and came from this line.
    """

    subject: str
    count: int
    troubled: int = 0
    text: str = ""


class Callback(Placed, frozen=True, kw_only=True):
    """A function that the host runs unasked, and the line that registered it.

    `function` is its own name, and `site` the exact place of that call. `logs_opened` counts the stored logs
    that its runs have opened, and `scans` the runs that opened very many.
    """

    kind: str
    name: str
    function: str = ""
    site: str = ""
    runs: list[Runs] = []
    logs_opened: int = 0
    scans: int = 0

    @property
    def run_count(self) -> int:
        return sum(each.count for each in self.runs)


class Catalogue(msgspec.Struct, frozen=True):
    """The `events` and `services` that the host says it has, and the events that anybody has `sent` so far.

    The first two are empty on a host that has no catalogue of its own.
    """

    events: list[str]
    services: list[str]
    sent: list[str]


class PendingCall(msgspec.Struct, frozen=True):
    """It `waits` for a long timer, a connection or a process of its own. Nothing of its own can wake one `stuck`."""

    kind: str
    name: str
    age: float
    state: Literal["works", "waits", "polls", "stuck"]
