"""What is on record about other hosts: the names that they had, and what has taken the place of some."""

import difflib
import functools
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
import yaml

from harness.evidence.api import Api, Kind, Name
from harness.evidence.instruments import Half

SIMILAR = 0.75


class Replacement(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An entry of replacements.yaml."""

    half: Half
    gone: list[str]
    instead: str
    advice: str
    says: str = ""

    def successor(self, name: Name) -> Name | None:
        """What it offers for this name, if it is about that."""
        found = (re.fullmatch(pattern, spelled(name)) for pattern in self.gone if name.half == self.half)
        return next((parsed(self.half, each.expand(self.instead)) for each in found if each), None)


def spelled(name: Name) -> str:
    """As the two tables write it: `member: shell run`, or `event: agent/created`."""
    return f"{name.kind}: {name.owner} {name.name}" if name.owner else f"{name.kind}: {name.name}"


def parsed(half: Half, text: str) -> Name:
    kind, _, rest = text.partition(": ")
    owner, _, name = rest.rpartition(" ")
    return Name(half, msgspec.convert(kind, Kind), name, owner)


@functools.cache
def replacements() -> dict[str, Replacement]:
    return msgspec.convert(_table("replacements.yaml"), dict[str, Replacement])


@functools.cache
def former_names() -> frozenset[Name]:
    """What older hosts had and the pinned one lacks, so that no older wheel is needed to know of them."""
    table = msgspec.convert(_table("former.yaml"), dict[Half, dict[Kind, list[str]]])
    return frozenset(
        parsed(half, f"{kind}: {each}") for half, kinds in table.items() for kind in kinds for each in kinds[kind]
    )


def _table(file: str) -> object:
    return yaml.safe_load(Path(__file__).with_name(file).read_bytes())


def replacement_of(name: Name, api: Api | None) -> tuple[Replacement, Name] | None:
    """None if the table has none, or this host lacks that too."""
    found = ((each, successor) for each in replacements().values() if (successor := each.successor(name)))
    return next((each for each in found if not (api and api.lacks(each[1]))), None)


def way_out(name: Name, api: Api | None) -> str:
    if replacement := replacement_of(name, api):
        return replacement[0].advice.replace("${name}", replacement[1].name)
    guess = next(_guesses(name, api), "") if api else ""
    return f"No replacement is known. A guess, by its name alone: {guess}." if guess else "No replacement is known."


def _guesses(name: Name, api: Api) -> Iterator[str]:
    alike = sorted(each for each in api.names if each[:2] == name[:2])
    if name.kind == "export":
        yield from (f"{each.owner} exports one too" for each in alike if each.name == name.name != "default")
    siblings = [each for each in alike if each.owner == name.owner and not each.name.startswith("_")]
    public = [each for each in siblings if each in api.declared] or siblings
    # All modules begin alike.
    by_word = {each.name.removeprefix("@deepseek-ai/dsh-"): each.label for each in public}
    near = difflib.get_close_matches(name.name.removeprefix("@deepseek-ai/dsh-"), by_word, 1, SIMILAR)
    yield from (by_word[each] for each in near)
