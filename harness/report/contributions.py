"""What a plugin contributes, and how far each part was shown to work."""

from collections.abc import Callable, Iterable
from typing import Literal

import msgspec

State = Literal["ok", "fail", "suspect", "partly", "not exercised"]
# Between trials, the one that learned most about a contribution has the say.
LEAST_TELLING_FIRST: tuple[State, ...] = ("not exercised", "partly", "ok", "suspect", "fail")


class Contribution(msgspec.Struct, frozen=True):
    """`reason` says what ran, or why it did not. `config` has the lines of dsh-e2e.yaml that would help it run.

    A suspect `is_dead` if it could not be made to do its work.
    """

    plugin: str
    kind: str
    name: str
    state: State
    reason: str = ""
    config: tuple[str, ...] = ()
    is_dead: bool = False


def with_news(known: Iterable[Contribution], news: Iterable[Contribution]) -> list[Contribution]:
    """Within a trial the later word counts, but `fail` and `suspect` stand, and `not exercised` replaces nothing."""
    return _merged((*known, *news), lambda state: LEAST_TELLING_FIRST.index("ok" if state == "partly" else state))


def most_telling(contributions: Iterable[Contribution]) -> list[Contribution]:
    return _merged(contributions, LEAST_TELLING_FIRST.index)


def _merged(contributions: Iterable[Contribution], rank: Callable[[State], int]) -> list[Contribution]:
    merged: dict[tuple[str, str, str], Contribution] = {}
    for new in contributions:
        old = merged.setdefault(key := (new.plugin, new.kind, new.name), new)
        if rank(new.state) >= rank(old.state) and old.state != "fail":
            merged[key] = new
    return list(merged.values())


def tables(contributions: Iterable[Contribution]) -> dict[str, list[list[str]]]:
    """One for each plugin, as rows of text."""
    found: dict[str, list[list[str]]] = {}
    for each in sorted(contributions, key=lambda each: each.plugin):
        rows = found.setdefault(f"what {each.plugin} contributes", [["kind", "name", "state", "what ran, or why not"]])
        rows.append([each.kind, each.name, "FAIL" if each.state == "fail" else each.state, each.reason])
    return found
