"""What plugins put into the page, on which screen that shows, and what a visit there found.

A screen is written as its kind, or as KIND/ID, such as settings/general.
"""

from dataclasses import dataclass, field
from typing import Literal

import msgspec

from harness.evidence.page import PageEvent, Sighting


class Entry(msgspec.Struct, frozen=True):
    """A component in a slot. `key` is its id or key there. `rendered` says whether we have seen it mounted."""

    owner: str
    slot: str
    key: str = ""
    rendered: bool = False

    @property
    def name(self) -> str:
        return f"{self.slot}/{self.key}" if self.key else self.slot


class UnmetWish(msgspec.Struct, frozen=True):
    """A slot that a plugin waits for, and that the page does not declare. `is_known`: the host's code names it."""

    owner: str
    slot: str
    place: str = ""
    is_known: bool = False


class Slots(msgspec.Struct, frozen=True):
    entries: list[Entry]
    unmet: list[UnmetWish]
    declared: list[str]


class Text(msgspec.Struct, frozen=True, rename="camel"):
    """`contrast` is None where faintness does not matter. `number` is the page's handle on it."""

    entry: str
    text: str
    is_code: bool = False
    contrast: float | None = None
    number: int = -1


class Cover(msgspec.Struct, frozen=True):
    """A control of the host whose clicks go to an element of the plugin, which is labelled `by`."""

    entry: str
    control: str
    by: str
    shape: Literal["dialog", "backdrop", "element"]


class Reading(msgspec.Struct, frozen=True):
    """The screen at one moment. An entry is named as `Entry.name` is, and by "" if it is outside the slots."""

    mounted: list[str]
    drawn: list[str]
    texts: list[Text]
    covered: list[Cover]


class Control(msgspec.Struct, frozen=True):
    entry: str
    kind: Literal["button", "field", "choice"]
    label: str
    point: tuple[float, float]
    type: str = ""
    value: str = ""
    placeholder: str = ""
    least: str = ""
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Faint:
    """A text whose contrast was measured on pixels, because its styles gave cause."""

    entry: str
    text: str
    theme: str
    contrast: float


@dataclass
class Visit:
    """`subject` is the entry that fills the screen, if a plugin's does. `actions` are what was done with its controls.

    `is_blank` and `covered` are as the screen was on arrival: a menu that a click opens may well lie over the host.
    """

    screen: str
    language: str
    subject: str = ""
    is_blank: bool = False
    has_dialog: bool = False
    mounted: set[str] = field(default_factory=set)
    drawn: set[str] = field(default_factory=set)
    texts: dict[str, Text] = field(default_factory=dict)
    covered: list[Cover] = field(default_factory=list)
    faint: list[Faint] = field(default_factory=list)
    errors: list[PageEvent] = field(default_factory=list)
    actions: list[tuple[str, str]] = field(default_factory=list)
    spared: list[Control] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    pictures: list[str] = field(default_factory=list)

    @property
    def where(self) -> str:
        done = ", ".join(action for _, action in self.actions[-4:])
        return f"on the screen {self.screen} ({self.language})" + (f", after {done}" if done else "")


@dataclass(frozen=True)
class Habits:
    """`enter` is what that key did to the draft: `sent`, `edited` or `nothing`. `contrasts` are the reply's."""

    keys: str
    typed: str
    enter: str
    reply: Sighting
    contrasts: dict[str, float | None]
    escape_closes: bool


# The kinds of screen that one entry of a slot fills.
FILLED_BY = {
    "settings": "settings.section",
    "settings-tab": "settings.plugins.tab",
    "view": "conversation.view",
    "panel": "main",
    "plugins-tab": "plugins.tab",
    "plugins-item": "plugins.item",
    "plugin-row": "plugins.row.config",
    "right-tab": "sidebar.right.pane.tab",
}
# By the start of a slot's name. The first that fits holds.
SHOWN_ON = {
    "settings.models.": "settings/models",
    "settings.onboarding": "start",
    "settings.launcher": "start",
    "settings.trigger": "start",
    "settings.": "settings/general",
    "plugins.bundle.": "plugin/{key}",
    "plugins.detail.": "plugin/{owner}",
    "sidebar.right.": "right-pane",
    "sidebar.workspaces.session.menu.": "session-menu",
    "sidebar.session.row.hover": "session-card",
    "conversation.hero.": "start",
}
PLAIN_KINDS = ("start", "conversation", "calls", "right-pane", "session-menu", "session-card")
KINDS = (*PLAIN_KINDS, *FILLED_BY, "plugin")


def screen_of(entry: Entry, entries: list[Entry]) -> str:
    """Where to look for it. What no rule names shows in a conversation, or only at some occasion."""
    kind = next((kind for kind, slot in FILLED_BY.items() if slot == entry.slot), "")
    if kind == "panel" and all(each.name != f"sidebar.panellist/{entry.key}" for each in entries):
        return "conversation"
    if kind:
        return f"{kind}/{entry.key}"
    screen = next((screen for start, screen in SHOWN_ON.items() if entry.slot.startswith(start)), "conversation")
    return screen.format(key=entry.key or entry.owner, owner=entry.owner)


def subject_of(screen: str) -> str:
    kind, _, key = screen.partition("/")
    return f"{FILLED_BY[kind]}/{key}" if kind in FILLED_BY else ""


@dataclass
class ScreensSeen:
    """`slots` is None until they are listed. `used` is the page in which controls have been used, if any."""

    slots: Slots | None = None
    visits: list[Visit] = field(default_factory=list)
    failed: set[str] = field(default_factory=set)
    used: object = None
