"""The page's controls by role and label, as a message lists them for an author who has named one that is not there."""

import contextlib
import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from harness.evidence.roles import ROLES
from harness.system.spelling import nearest

LAYERS = ("dialog", "alertdialog", "menu")
PAGE = "the page"
# An entry of Playwright's ARIA snapshot, such as: button "Save" [disabled]
ENTRY = re.compile(r'(\w+)(?: ("(?:[^"\\]|\\.)*"|/.*/))?((?: \[[^\]]*\])*)')
WIDTH = 110
MOST_LINES_OF_A_ROLE = 4
LONGEST_LABEL = 80


@dataclass(frozen=True)
class Part:
    """`place` is the page, or the dialog or menu that it lies in. An alert's `label` is its text."""

    role: str
    label: str
    place: str
    is_disabled: bool = False

    def __str__(self) -> str:
        shown = self.label if len(self.label) <= LONGEST_LABEL else f"{self.label[:LONGEST_LABEL]}…"
        return repr(shown) + " (disabled)" * self.is_disabled


def parts_in(snapshot: str, place: str = PAGE) -> list[Part]:
    """A snapshot that cannot be read gives none, since it only serves to explain another failure."""
    with contextlib.suppress(yaml.YAMLError, ValueError, RecursionError):
        return list(_parts(yaml.load(snapshot, yaml.BaseLoader) or [], place))
    return []


def _parts(entries: Sequence[Any], place: str) -> Iterator[Part]:
    for entry in entries:
        head, inner = next(iter(entry.items())) if isinstance(entry, dict) else (entry, [])
        if not (found := ENTRY.fullmatch(head)):
            continue
        role, name = found[1], found[2] or ""
        label = json.loads(name) if name.startswith('"') else name
        if role == "alert":
            yield Part(role, " ".join(_texts(inner)), place)
        elif role in ROLES:
            yield Part(role, label or _own_label(role, inner), place, "[disabled]" in found[3])
        if isinstance(inner, list):
            yield from _parts(inner, f"the open {role} {label!r}".removesuffix(" ''") if role in LAYERS else place)


def _own_label(role: str, inner: Any) -> str:
    """What stands in a field is its value, and may be a password."""
    return " ".join(_texts(inner)) if role in ("button", "link", "tab", "menuitem") else ""


def _texts(inner: Any) -> Iterator[str]:
    if isinstance(inner, str):
        yield inner
    for entry in inner if isinstance(inner, list) else ():
        if isinstance(entry, dict):
            yield from (text for key, value in entry.items() if not key.startswith("/") for text in _texts(value))


def hint(parts: Sequence[Part], label: str, roles: Sequence[str]) -> str:
    """The control that was probably meant. One of these `roles` is preferred."""
    named = {part.label: part for part in sorted(parts, key=lambda part: part.role in roles) if part.role != "alert"}
    near = nearest(label, named)
    return "" if near is None else f" Did you mean the {named[near].role} {named[near]}?"


def listing(parts: Sequence[Part]) -> Iterator[str]:
    """What lies on top comes first. Each role has a line, or a few."""
    controls = [part for part in parts if part.role != "alert"]
    places = list(dict.fromkeys(part.place for part in reversed(controls)))
    places.sort(key=lambda place: place == PAGE)
    for place in places:
        yield f"Controls in {'the rest of the page' if place == PAGE and len(places) > 1 else place}:"
        for role in dict.fromkeys(part.role for part in controls if part.place == place):
            own = [part for part in controls if (part.place, part.role) == (place, role)]
            unnamed = sum(not part.label for part in own)
            labels = [
                *dict.fromkeys(str(part) for part in own if part.label),
                *[f"{unnamed} with no label"] * (unnamed > 0),
            ]
            yield from _wrapped(role, labels)
    yield from (f"It shows an alert: {part.label[:300]}" for part in parts if part.role == "alert" and part.label)


def _wrapped(role: str, labels: Sequence[str]) -> Iterator[str]:
    # A label is not to be broken at its spaces.
    text = ", ".join(label.replace(" ", "\0") for label in labels)
    indents: dict[str, Any] = {"initial_indent": f"  {role}: ", "subsequent_indent": "    "}
    options: dict[str, Any] = {"max_lines": MOST_LINES_OF_A_ROLE, "placeholder": " …", "break_on_hyphens": False}
    return (line.replace("\0", " ") for line in textwrap.wrap(text, WIDTH, **indents, **options))
