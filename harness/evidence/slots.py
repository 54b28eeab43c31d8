"""What plugins put into the page, and on which screen that shows.

A screen is written as its kind, or as KIND/ID, such as settings/general.
"""

import msgspec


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
    """`awaited` are the services that a part of the plugin waits for, and `services` those that the page has."""

    entries: list[Entry]
    unmet: list[UnmetWish]
    declared: list[str]
    awaited: list[str] = []
    services: list[str] = []


class MenuItem(msgspec.Struct, frozen=True):
    """What a plugin adds to the composer's menu: the command `name`, or a whole `source` of items for its `trigger`."""

    trigger: str
    source: str
    name: str = ""

    @property
    def label(self) -> str:
        return f"{self.trigger}{self.name}" if self.name else f"{self.trigger} ({self.source})"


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
PLAIN_KINDS = ("start", "conversation", "calls", "right-pane", "session-menu", "session-card", "slash-menu")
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


def screens_of(entries: list[Entry], usual: str) -> list[str]:
    """What is always there, or outside the slots, is seen on the `usual` one."""
    screens = (screen_of(entry, entries) for entry in entries)
    return list(dict.fromkeys([usual, *(usual if each == "conversation" else each for each in screens)]))
