"""The instruments of dsh-e2e, which rest on a host's private API, and which of them work on one host."""

from typing import Literal

import msgspec

from harness.evidence.records import Record

Half = Literal["host", "page"]
Instrument = Literal[
    "guard", "callables", "listeners", "calls", "tracing", "errors", "rows", "holdings", "screens", "page errors"
]

# What each lets dsh-e2e do.
PURPOSES: dict[Instrument, str] = {
    "guard": "keep made-up input from doing harm",
    "callables": "list and watch all that a plugin offers to be called",
    "listeners": "list and watch a plugin's listeners and parts of the prompt",
    "calls": "call a tool and end a call that hangs",
    "tracing": "follow a call through a plugin's code",
    "errors": "see what a plugin's code throws",
    "rows": "see that a part of a plugin has failed",
    "holdings": "see the timers and listeners that a plugin leaves behind",
    "screens": "find what a plugin puts into the page",
    "page errors": "see what a plugin's code throws in the page",
}
IN_THE_PAGE: tuple[Instrument, ...] = ("screens", "page errors")
LISTING: tuple[Instrument, ...] = ("callables", "listeners")
# Without one of these a trial would do harm or find false faults. Without any other, it only misses some.
INDISPENSABLE: tuple[Instrument, ...] = ("guard", "calls", "screens")


class Sight(msgspec.Struct, frozen=True):
    """What the canary has shown of one half of a host.

    blind:    each instrument that does not work there, with what it missed
    members:  what each service really has, by its name. The class `Session` is among them
    """

    blind: dict[Instrument, str] = {}
    members: dict[str, list[str]] = {}


class OwnFailure(Record, kw_only=True):
    """An error in one of our scripts, which was kept from the host or the page."""

    error: str
