"""What a plugin holds in the host or a page at one moment, and what a turn costs."""

from dataclasses import dataclass, field
from typing import Literal

import msgspec

CostKind = Literal["text", "repeated text", "memory", "handles"]


class Handle(msgspec.Struct, frozen=True, kw_only=True):
    """A timer, watcher, server, process, open file or listener, and the line that made it.

    One `in_live_scope` was made by an effect that is still in force, such as an agent's. A timeout `may_loop` if its
    callback calls the function that set it.
    """

    id: int
    kind: str
    package: str
    file: str
    line: int
    code: str
    is_library: bool = False
    at_import: bool = False
    in_apply: bool = False
    in_live_scope: bool = False
    is_unreferenced: bool = False
    may_loop: bool = False

    @property
    def origin(self) -> str:
        return f"{self.kind} from {f'{self.package}/' * self.is_library}{self.file}:{self.line}  {self.code}"


class Holdings(msgspec.Struct, frozen=True, kw_only=True):
    """`listed` is what every session sees, such as "tool note_add". `lasting` was there at the start too."""

    is_running: bool
    listed: list[str]
    lasting: list[str]
    handles: list[Handle]


@dataclass(frozen=True)
class Reload:
    """A plugin before it was switched off, while it was off, and after.

    `failure` is why it did not start again. `declined` is why the host would not switch it while running.
    """

    before: Holdings
    off: Holdings
    after: Holdings
    failure: str = ""
    declined: str = ""
    # The timers that set themselves again when they fired while the plugin was off.
    restless: list[Handle] = field(default_factory=list)
    in_page: "Reload | None" = None


@dataclass
class Cost:
    """One measure, taken again and again. `readings` maps how many turns or sessions there had been to its value."""

    name: str
    kind: CostKind
    per: Literal["turn", "session"]
    readings: dict[int, int] = field(default_factory=dict)
    example: str = ""


class Boot(msgspec.Struct, frozen=True):
    """From a host's launch until it was ready. For `held_seconds`, one plugin's `apply` ran or was waited for."""

    seconds: float
    processor_seconds: float
    held_seconds: float


@dataclass(frozen=True)
class Footprint:
    """A host that has just started: its memory in bytes after a full collection, and its open files and connections."""

    boot: Boot
    memory: int
    handles: int
