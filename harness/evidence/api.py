"""What a host offers to plugins, what a plugin's code uses of that, and what is gone between two hosts."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from harness.evidence.instruments import Half

Kind = Literal["module", "export", "service", "member", "event", "slot", "source kind"]
# The one class whose members are known as those of a service are.
SESSION = "Session"


class Name(NamedTuple):
    """One thing that a host offers. `owner` is the module of an export, or the service of a member."""

    half: Half
    kind: Kind
    name: str
    owner: str = ""

    @property
    def parent(self) -> "Name | None":
        return Name(self.half, "module" if self.kind == "export" else "service", self.owner) if self.owner else None

    @property
    def label(self) -> str:
        """As the code spells it."""
        owner = "session" if self.owner == SESSION else self.owner
        return f"{owner}.{self.name}" if self.kind == "member" else self.name

    def __str__(self) -> str:
        return {"member": self.label, "export": f"export {self.name} in {self.owner}"}.get(
            self.kind, f"{self.kind} {self.name}"
        )


@dataclass(frozen=True)
class Api:
    """
    declared:  what the host's own files list. That is its public API, and includes what no profile of it runs
    found:     what a running host was seen to have, private members included
    absent:    the modules that a running host was asked for in vain
    gives:     the class, such as `Session[]`, of what a member returns or an event's listener gets first
    """

    declared: frozenset[Name] = frozenset()
    found: frozenset[Name] = frozenset()
    absent: frozenset[Name] = frozenset()
    gives: dict[str, str] = field(default_factory=dict)

    def __or__(self, other: "Api") -> "Api":
        return Api(
            self.declared | other.declared,
            self.found | other.found,
            self.absent | other.absent,
            self.gives | other.gives,
        )

    @cached_property
    def names(self) -> frozenset[Name]:
        return (self.declared | self.found) - self.absent

    @cached_property
    def _covered(self) -> set[tuple[Half, Kind]]:
        """The page's catalogue has only a few of its services."""
        declared = {(each.half, each.kind) for each in self.declared} - {("page", "service")}
        return declared | {(each.half, each.kind) for each in self.found if each.kind == "service"}

    def lacks(self, name: Name) -> bool:
        """False where nothing is known of its kind, and for a part of something that is itself gone."""
        if name in self.names:
            return False
        if name.parent:
            return name.parent in self.names
        # The page itself provides such a module, so no file lists it.
        is_unlisted = name[:2] == ("page", "module") and not name.name.endswith("/client")
        return name in self.absent or (name[:2] in self._covered and not is_unlisted)


def gone(old: Api, new: Api) -> list[Name]:
    """What plugins could use on the one host and cannot on the other. Swap the two for what has been added."""
    public = old.declared | {each for each in old.found if each.kind != "member"}
    return sorted(each for each in public - old.absent if new.lacks(each))


@dataclass(frozen=True)
class Use:
    """A place where a plugin's code names something of the host's. `column` counts as JavaScript does.

    is_traced:  the value can only be the host's. Otherwise its name says so, or it is one of several
    is_needed:  the code calls it or reads on from it, so it throws if that is missing
    is_tested:  the code asks here whether it exists
    is_plain:   nothing on the way to it may be a choice between hosts, or catches its error
    """

    name: Name
    file: str
    line: int
    column: int = 1
    code: str = ""
    is_traced: bool = True
    is_needed: bool = False
    is_tested: bool = False
    is_plain: bool = False

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Lack:
    """Something that a plugin uses and its host lacks. It `is_certain` if some use cannot but throw."""

    name: Name
    way_out: str
    uses: tuple[Use, ...] = ()
    is_certain: bool = False
