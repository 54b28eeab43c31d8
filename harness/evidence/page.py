"""What the web UI showed."""

import re
from dataclasses import dataclass

from harness.evidence.records import Record

ENGINE_ERROR = re.compile(r"\b(Type|Reference|Range|Syntax|URI)Error: ")
FAILED_REQUEST = re.compile(
    r"Failed to fetch|Failed to load resource: .*(status of 4(?!04)\d\d| https?://(?!127\.0\.0\.1[:/])\S+$)"
    r"|^WebSocket connection to 'wss?://(?!127\.0\.0\.1[:/])"
)
BAD_ANSWER = re.compile(r"Failed to fetch|is not valid JSON|Unexpected end of JSON|in JSON at|Invalid (base )?URL")
ALWAYS_A_MISTAKE = re.compile(
    r'Minified React error|"(undefined|\[object \w+\])" is not valid JSON|cannot (get|set) property ".*" without '
)
IDLE_ENTRIES = re.compile(r"(?<=did not activate\n)(\S+: .*\n?)+")
REACT_ERRORS = {
    "31": "an object is used as a child",
    "62": "`style` must be an object, not a string",
    "130": "a component is undefined; check its import",
    "185": "an effect sets state in an endless loop",
    "300": "a component called fewer hooks than in its last render",
    "301": "a component sets state while it renders, in an endless loop",
    "310": "a component called more hooks than in its last render",
    "321": "a hook is called outside a component, or through a second copy of React",
}


def in_fixed_order(text: str) -> str:
    """The page lists the entries that did not start as their bundles happened to load. Those that only wait go last."""

    def sort(entries: re.Match[str]) -> str:
        lines = sorted(entries[0].splitlines(), key=lambda line: (": pending" in line, line))
        return "\n".join(lines) + "\n" * entries[0].endswith("\n")

    return IDLE_ENTRIES.sub(sort, text)


class PageEvent(Record, kw_only=True):
    """`kind` is a console level, `exception` for an uncaught error, `crash` for a slot's entry that could not render,
    `logged` for an error that only the page's own logger got, or `action` for something that we did.

    `owner` is the installed plugin that its stack or its `entry` names, and `place` the line of that plugin's source.
    It was made `by_hand` if the plugin's own `new` made it, and not the engine.
    """

    kind: str
    text: str
    owner: str = ""
    entry: str = ""
    place: str = ""
    by_hand: bool = False

    @property
    def headline(self) -> str:
        """Its text without the stack."""
        return self.text.split("\n    at ")[0].strip()

    @property
    def is_failed_request(self) -> bool:
        """Whether another site can be reached, or a key is there, says nothing about the plugin."""
        return bool(FAILED_REQUEST.search(self.headline))

    @property
    def is_bad_answer(self) -> bool:
        """A failed request is a TypeError too, and a refusal that is no JSON a SyntaxError."""
        return bool(BAD_ANSWER.search(self.headline))

    @property
    def is_programming_error(self) -> bool:
        if self.kind == "crash" or ALWAYS_A_MISTAKE.search(self.headline):
            return True
        return bool(ENGINE_ERROR.search(self.headline)) and not self.by_hand and not self.is_bad_answer

    @property
    def summary(self) -> str:
        """Its headline, with what React means by a number."""
        code = re.search(r"Minified React error #(\d+)", self.headline)
        meaning = REACT_ERRORS.get(code[1]) if code else None
        return f"{self.headline[: code.end()]}: {meaning}" if code and meaning else self.headline[:600]

    @property
    def account(self) -> str:
        told = f"{self.summary}\n  {self.place}" if self.place else in_fixed_order(self.text)[:600]
        return f"{self.ref}: {told}"

    @property
    def source(self) -> str:
        """Its place, without the code that stands there."""
        return self.place.partition("  ")[0]

    @property
    def cause(self) -> str:
        return f"{self.summary} {self.place}"


@dataclass(frozen=True)
class PageState:
    """`text` is what the page shows instead, if it is not usable. Unless it `gave_up`, it is then still loading."""

    usable: bool
    text: str
    errors: list[PageEvent]
    gave_up: bool = False


@dataclass(frozen=True)
class Sighting:
    """Whether something became visible. `text` is what the page showed if it did not, and `errors` may say why."""

    target: str
    visible: bool
    text: str = ""
    errors: tuple[PageEvent, ...] = ()
