"""A contribution that is being explored."""

from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from harness.evidence.calls import Call, Input, Trace
from harness.evidence.contribution import Registered
from harness.steps.calls.kinds import CALLED
from harness.steps.calls.kinds.kind import CalledKind

# How many variations in a row may enter nothing new, before it is left.
LEAST_PATIENCE, MOST_PATIENCE = 80, 300


@dataclass(eq=False)
class Lead:
    """The variations of one kept input. `barren` counts those in a row that have entered nothing new."""

    variations: AsyncIterator[Input]
    sent: int = 0
    barren: int = 0


@dataclass(eq=False)
class Target:
    """A contribution, and how far it has been explored. `preset` is empty unless only a preset of the plugin's has it.

    `kept` are the calls that entered new code or got a new refusal, and `waiting` those that are still varied.
    `shapes` says, for the inputs that were given documents, whether one entered new code.
    """

    registered: Registered
    preset: str = ""
    samples: Sequence[Any] = ()
    kept: list[Call] = field(default_factory=list)
    waiting: list[Lead] = field(default_factory=list)
    put_off: list[Input] = field(default_factory=list)
    sent: set[str] = field(default_factory=set)
    refusals: set[str] = field(default_factory=set)
    traces: dict[str, Trace] = field(default_factory=dict)
    shapes: dict[str, bool] = field(default_factory=dict)
    barren: int = 0
    needs_turn: bool = False

    @property
    def kind(self) -> CalledKind:
        return CALLED[self.registered.kind]

    @property
    def is_spent(self) -> bool:
        """The more of its code is still to be entered, the more variations in a row may enter nothing."""
        return self.barren > min(max(frontier(self.kept[-20:]) // 10, LEAST_PATIENCE), MOST_PATIENCE)

    @property
    def key(self) -> tuple[str, str]:
        return self.registered.kind, self.registered.name


def frontier(calls: Iterable[Call]) -> int:
    """How much of the functions that these calls ran has never been entered, in characters."""
    return sum({(each.file, each.start): each.unentered for call in calls for each in call.entered.functions}.values())
