"""What a plugin was seen to do, in one shape for all its parts, so that two records can be compared with no host."""

from typing import Literal

import msgspec

Part = Literal["calls", "screens"]
# The aspect that says a contribution exists.
LISTED = "listed"
# The aspects that say how a part of the page is painted, and where its elements are.
LOOK, LAYOUT = "look", "layout"


class Observation(msgspec.Struct, frozen=True, omit_defaults=True):
    """One aspect of one contribution on one occasion. `what` names the aspect, such as `answer`.

    is_set:   the order of its lines, and how often each stands, mean nothing
    group:    the occasions of one group are read as one, since timing decides which of them gets a line
    margin:   it is a number, which must move by this much to have changed
    follows:  a change in one of these aspects changes this one too, which is then not worth a line
    """

    kind: str
    name: str
    what: str
    occasion: str
    text: str
    is_set: bool = False
    group: str = ""
    margin: float = 0
    follows: tuple[str, ...] = ()

    @property
    def aspect(self) -> tuple[str, str, str]:
        return self.kind, self.name, self.what


class Occasion(msgspec.Struct, frozen=True, omit_defaults=True):
    """Something that was done, with a `label` in a user's words. `picture` is a key in the play's `pictures`."""

    label: str = ""
    picture: str = ""
    doing: Literal["", "called", "reached", "used"] = ""
    screen: str = ""


class Play(msgspec.Struct, kw_only=True):
    """One part played once on one version. An aspect with no observation on one of its `occasions` was empty there.

    `gaps` say what it had to leave out. With a `failure`, it did not get to its end.
    """

    occasions: dict[str, Occasion] = {}
    observations: list[Observation] = []
    pictures: dict[str, bytes] = {}
    gaps: list[str] = []
    failure: str = ""


class Example(msgspec.Struct, frozen=True):
    """The lines that differ on one occasion. The pictures are the play's keys, and in a report the names of files."""

    occasion: str
    before: str
    after: str
    pictures: tuple[str, ...] = ()


class Difference(msgspec.Struct, frozen=True, kw_only=True):
    """One change. `before` and `after` join those of its `examples`, and `count` is how many occasions show it.

    It was seen on `host`, and `against` names the version or the host that it is a change from.
    """

    plugin: str = ""
    kind: str
    name: str
    what: str
    before: str = ""
    after: str = ""
    count: int = 1
    examples: tuple[Example, ...] = ()
    host: str = ""
    against: str = ""

    @property
    def place(self) -> tuple[str, str, str]:
        return self.plugin, self.host, self.against
