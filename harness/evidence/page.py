"""What the web UI showed."""

import json
import re
from dataclasses import dataclass
from typing import Any

import msgspec

from harness.evidence.contribution import Thrown
from harness.evidence.records import Record

# How the file of a picture starts that an author has asked for.
KEPT_PICTURE = "picture-"
IDLE_ENTRIES = re.compile(r"(?<=did not activate\n)(\S+: .*\n?)+")


def in_fixed_order(text: str) -> str:
    """The page lists the entries that did not start as their bundles happened to load. Those that only wait go last."""

    def sort(entries: re.Match[str]) -> str:
        lines = sorted(entries[0].splitlines(), key=lambda line: (": pending" in line, line))
        return "\n".join(lines) + "\n" * entries[0].endswith("\n")

    return IDLE_ENTRIES.sub(sort, text)


class Sent(msgspec.Struct, kw_only=True, omit_defaults=True):
    """A request of the page or of a plugin. `url` has no origin if it went to the page's own host.

    `resource` is what was wanted, such as `fetch`, `script` or `document`. `status` is 0 without an answer.
    `headers` are those that a script chose, and `body` is None if there is none or it is no short text.
    """

    method: str = "GET"
    url: str
    resource: str = ""
    status: int = 0
    headers: dict[str, str] = {}
    body: str | None = None

    @property
    def is_to_host(self) -> bool:
        return self.url.startswith("/")

    @property
    def is_from_script(self) -> bool:
        """Whether code gets its answer, and so can deal with a refusal."""
        return self.resource in ("fetch", "xhr", "eventsource")

    @property
    def path(self) -> str:
        return self.url.partition("?")[0]

    def json(self) -> Any:
        return json.loads(self.body or "")

    @property
    def outcome(self) -> str:
        return f"{self.method} {self.path} " + (f"answered {self.status}" if self.status else "got no answer")


class PageEvent(Record, kw_only=True):
    """`kind` is a console level, `exception` for an uncaught error, `crash` for a slot's entry that could not render,
    `logged` for an error that only the page's own logger got, `caught` for one that a plugin caught itself, or `action`
    for something that we did.

    `owner` is the installed plugin that its stack or its `entry` names, and `frame` the address of the frame that it
    came from. It has `thrown` if it is about an Error, and `request` if the browser tells of one that failed.
    """

    kind: str
    text: str
    owner: str = ""
    entry: str = ""
    frame: str = ""
    thrown: Thrown | None = None
    request: Sent | None = None

    @property
    def headline(self) -> str:
        """Its text without the stack."""
        return self.text.split("\n    at ")[0].strip()

    @property
    def summary(self) -> str:
        if self.request:
            return self.request.outcome
        if self.thrown and self.kind == "crash":
            return f"{self.headline.partition(': ')[0]}: {self.thrown.error[:600]}"
        return (self.thrown.error if self.thrown and self.thrown.error_code else self.headline)[:600]

    @property
    def account(self) -> str:
        if self.thrown and self.thrown.place:
            return f"{self.ref}: {self.summary}\n  {self.thrown.place}  {self.thrown.code}".strip()
        return f"{self.ref}: {self.summary if self.request else in_fixed_order(self.text)[:600]}"


@dataclass(frozen=True)
class PageState:
    """`text` is what the page shows instead, if it is not usable. Unless it `gave_up`, it is then still loading."""

    usable: bool
    text: str
    errors: list[PageEvent]
    gave_up: bool = False


@dataclass(frozen=True)
class ControlState:
    """`value` is a field's text, a list's chosen option, or else its own text. Most have None for `checked`."""

    name: str
    value: str
    checked: bool | None
    enabled: bool


@dataclass(frozen=True)
class Sighting:
    """Whether something became visible. `text` is what the page showed if it did not, and `errors` may say why."""

    target: str
    visible: bool
    text: str = ""
    errors: tuple[PageEvent, ...] = ()
