"""What a plugin contributes, and how far each part was shown to work."""

from collections.abc import Iterable
from typing import Literal

import msgspec

State = Literal["ok", "fail", "partly", "not exercised"]
# What a user meets first comes first. Other kinds follow by name.
KINDS = ("tool", "command", "skill", "preset", "provider", "route", "rpc", "setting", "slot", "screen", "hook")


class Contribution(msgspec.Struct, frozen=True):
    """`reason` says what ran, or why it did not."""

    plugin: str
    kind: str
    name: str
    state: State
    reason: str = ""


def with_news(known: Iterable[Contribution], news: Iterable[Contribution]) -> list[Contribution]:
    """The later word counts, but a failure stands, and `not exercised` replaces nothing that ran."""
    merged: dict[tuple[str, str, str], Contribution] = {}
    for new in (*known, *news):
        old = merged.setdefault(key := (new.plugin, new.kind, new.name), new)
        if old.state != "fail" and (new.state != "not exercised" or old.state == new.state):
            merged[key] = new
    return list(merged.values())


def tables(contributions: Iterable[Contribution]) -> dict[str, list[list[str]]]:
    """One for each plugin, as rows of text."""
    found: dict[str, list[list[str]]] = {}
    for each in sorted(contributions, key=lambda each: (each.plugin, (*KINDS, each.kind).index(each.kind), each.kind)):
        rows = found.setdefault(f"what {each.plugin} contributes", [["kind", "name", "state", "what ran, or why not"]])
        rows.append([each.kind, each.name, "FAIL" if each.state == "fail" else each.state, each.reason])
    return found
