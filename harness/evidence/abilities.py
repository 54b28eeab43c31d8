"""What each plugin has on one host, and how that differs on another."""

from dataclasses import dataclass, field
from typing import NamedTuple

from harness.evidence.behaviour import Difference


class Ability(NamedTuple):
    """Such as a tool, a screen or a setting. Only a setting has a `value`."""

    plugin: str
    kind: str
    name: str
    value: str = ""


@dataclass
class Abilities:
    """`kinds` are those that this host let us see, whether or not any plugin has one."""

    kinds: set[str] = field(default_factory=set)
    listed: list[Ability] = field(default_factory=list)

    def __or__(self, other: "Abilities") -> "Abilities":
        return Abilities(self.kinds | other.kinds, list(dict.fromkeys([*self.listed, *other.listed])))


def differences(before: Abilities, after: Abilities) -> list[Difference]:
    """What is `lost`, `changed` or `new`, of the kinds that both hosts let us see."""
    old, new = (
        {(each.kind, each.name): each for each in side.listed if each.kind in before.kinds & after.kinds}
        for side in (before, after)
    )
    found = []
    for key, each in (new | old).items():
        was, now = (side[key].value or "present" if key in side else "" for side in (old, new))
        if was != now:
            what = "changed" if was and now else "lost" if was else "new"
            found.append(
                Difference(plugin=each.plugin, kind=each.kind, name=each.name, what=what, before=was, after=now)
            )
    return sorted(found, key=lambda each: (each.plugin, each.kind, each.name))
