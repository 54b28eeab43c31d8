"""The record of visits to the page's screens. Each is stored whole, so that it can be judged or compared with no host.

An entry is named as `Entry.name` is, and by "" for what a plugin adds outside the slots. Texts, labels and requests
have placeholders for what differs from run to run, such as ${origin} and ${session}.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import msgspec
from msgspec import field

from harness.evidence.calls import Origin
from harness.evidence.guard import Outside
from harness.evidence.page import PageEvent, Sent, Sighting
from harness.evidence.records import Record

JOURNAL = "screens"
USUAL_WIDTH, NARROW_WIDTH, HEIGHT = 1280, 720, 720

Gesture = Literal[
    "click", "double click", "right click", "drag", "hover", "type", "enter", "choose", "nudge", "pick", "wait"
]
"""`enter` types and presses Enter, `nudge` moves a slider or a colour and puts it back, `pick` takes an item of the
composer's menu, and `wait` lets the plugin's slow intervals come round."""


class Fact(msgspec.Struct, frozen=True, omit_defaults=True):
    pass


class Text(Fact, frozen=True):
    entry: str
    text: str
    is_code: bool = False


class Control(Fact, frozen=True):
    """`role` is as ARIA names it. It is `generic` for an element that only listens, and `command` in the slash menu."""

    entry: str
    role: str
    label: str

    @property
    def name(self) -> str:
        return repr(self.label) if self.label else f"a {self.role} with no label"


class Cover(Fact, frozen=True, rename="camel"):
    """A control of the host whose clicks go to an element of the plugin, which is labelled `by`.

    That `is_movable` if it has a grip by which a user can drag it away.
    """

    entry: str
    control: str
    by: str
    shape: Literal["dialog", "backdrop", "element"]
    is_visible: bool = True
    is_movable: bool = False


class Faint(Fact, frozen=True):
    """A text whose contrast was measured on pixels, because its styles gave cause.

    It `is_greyed_out` if it has the host's own colour for what cannot be used.
    """

    entry: str
    text: str
    theme: str
    contrast: float
    opacity: float = 1
    is_greyed_out: bool = False


class Look(Fact, frozen=True):
    """How one element is drawn: the `words` that it shows itself, its colours and font, and its size and `place`."""

    words: str
    paint: str
    place: str


class Miss(Fact, frozen=True):
    """A selector of the plugin's that has never matched. `lacking` is a name in it that no code of the page makes."""

    selector: str
    lacking: str
    place: str = ""


class LackingProps(Fact, frozen=True):
    """An entry has drawn nothing after it had `missed` these props, which are never among those that it is `given`."""

    entry: str
    missed: list[str]
    given: list[str]


class Moment(msgspec.Struct, kw_only=True, omit_defaults=True):
    """What came of an arrival, or of one use of a control. `texts` are those that the visit had not seen before.

    `requests` leave out the host's own, and `pictures` go by theme.
    """

    texts: list[Text] = field(default_factory=list)
    faint: list[Faint] = field(default_factory=list)
    errors: list[PageEvent] = field(default_factory=list)
    requests: list[Sent] = field(default_factory=list)
    outside: list[Outside] = field(default_factory=list)
    misses: list[Miss] = field(default_factory=list)
    pictures: dict[str, str] = field(default_factory=dict)

    @property
    def stops(self) -> list[Outside]:
        return [each for each in self.outside if each.is_stop]

    @property
    def writes(self) -> list[str]:
        return [each.target for each in self.outside if each.kind == "write" and each.outcome == "allowed"]


class Use(Moment, kw_only=True):
    """One use of a control. `key` is the same for the same gesture on the same control, and `place` is its handler's.

    origin:      where the `value` that we typed or chose came from
    changes:     the kinds of effect that it had, such as `page`, `request`, `storage` or `clipboard`
    was_chosen:  the control was selected already, or is so by the pointer alone
    """

    control: Control
    gesture: Gesture = "click"
    key: str = ""
    value: str = ""
    origin: Origin | None = None
    changes: list[str] = field(default_factory=list)
    was_chosen: bool = False
    place: str = ""

    @property
    def action(self) -> str:
        name = self.control.name
        if self.origin:
            return f"{self.value!r}{' and Enter' * (self.gesture == 'enter')} in {name}"
        return {"pick": f"{name} from the menu", "wait": "a tick of its timers"}.get(
            self.gesture, f"a {self.gesture} on {name}"
        )


class Visit(Record, kw_only=True):
    """One stay on a screen. Two runs have the same `key` for the same stay. `when` names the part of the trial.

    world:     tells of what is unusual, such as a feature that we switched on or a service that we made fail
    follows_use:  controls had been used in this document, and may have left something open
    subject:   the entry that fills the screen, if a plugin's does
    mounted, drawn:  the entries that were there, and those of them that showed something, at any time
    controls, covered, is_blank:  as on arrival, since a menu that a click opens may well lie over the host
    looks:     how each entry was drawn on arrival, by theme
    uses:      without `has_used_controls`, only the clicks that were to put a greeting away
    spared:    the controls that were not used, as they may end the host
    shortfall: why other controls were not used
    lost:      why the page no longer answered in the end
    """

    plugin: str = ""
    screen: str
    language: str
    width: int = USUAL_WIDTH
    when: str = ""
    world: str = ""
    follows_use: bool = False
    subject: str = ""
    is_blank: bool = False
    has_dialog: bool = False
    mounted: list[str] = field(default_factory=list)
    drawn: list[str] = field(default_factory=list)
    controls: list[Control] = field(default_factory=list)
    covered: list[Cover] = field(default_factory=list)
    lacking_props: list[LackingProps] = field(default_factory=list)
    arrival: Moment = field(default_factory=Moment)
    looks: dict[str, dict[str, list[Look]]] = field(default_factory=dict)
    has_used_controls: bool = False
    uses: list[Use] = field(default_factory=list)
    spared: list[Control] = field(default_factory=list)
    shortfall: str = ""
    lost: str = ""

    @property
    def key(self) -> tuple[str, str, int, str]:
        return self.screen, self.language, self.width, self.when

    @property
    def moments(self) -> Iterator[Moment]:
        yield self.arrival
        yield from self.uses

    def where(self, uses: int = 0) -> str:
        """As it was after so many uses."""
        done = ", ".join(use.action for use in self.uses[:uses][-4:])
        narrow = f", {self.width} pixels wide" * (self.width != USUAL_WIDTH)
        place = f"on the screen {self.screen} ({self.language}{narrow})"
        return ", ".join(filter(None, [place, self.world, done and f"after {done}"]))


@dataclass(frozen=True)
class Habits:
    """`enter` is what that key did to the draft: `sent`, `edited` or `nothing`. `contrasts` are the reply's.

    `commands` is whether "/" listed the host's commands.
    """

    keys: str
    typed: str
    enter: str
    reply: Sighting
    contrasts: dict[str, float | None]
    escape_closes: bool
    commands: Sighting
