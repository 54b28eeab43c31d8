"""Does anything keep growing while the same small thing is done again and again?"""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from harness.checks.result import Result, check, failed, passed
from harness.evidence.holdings import Cost, CostKind


class Limit(NamedTuple):
    """Growth below `rate` for each turn or session is noise. Beyond `total`, no cap that comes later excuses it."""

    rate: float
    total: int
    unit: str


# A bare host adds about 60 KB of memory and 60 repeated characters with each turn.
LIMITS: dict[CostKind, Limit] = {
    "text": Limit(5, 30_000, "characters"),
    "repeated text": Limit(6000, 100_000, "characters"),
    "memory": Limit(300_000, 100_000_000, "bytes"),
    "handles": Limit(0.6, 40, ""),
}


def _rate(cost: Cost) -> float:
    """The slowest growth between two readings, so that what levels off or comes in one jump counts as none."""
    steps = pairwise(sorted(cost.readings.items()))
    return min(((after - before) / (later - earlier) for (earlier, before), (later, after) in steps), default=0)


def growing(costs: Iterable[Cost]) -> list[Cost]:
    """A cost that has been read fewer times than others is one that came late or went away."""
    costs = list(costs)
    latest = max((max(cost.readings) for cost in costs), default=0)
    return [cost for cost in costs if latest in cost.readings and _rate(cost) >= LIMITS[cost.kind].rate]


def is_beyond_doubt(cost: Cost) -> bool:
    values = list(cost.readings.values())
    return len(values) > 2 and values[-1] - values[0] >= LIMITS[cost.kind].total


@check("growth.bounded")
def bounded(costs: Iterable[Cost], done: str) -> Result:
    if not (found := growing(costs)):
        return passed(f"no tokens, memory or handles pile up over {done}")
    lines = [f"this keeps growing over {done}:"]
    for cost in found:
        values = ", ".join(f"{value:,} after {count}" for count, value in cost.readings.items())
        unit = LIMITS[cost.kind].unit
        lines += [f"  {cost.name}", f"    at least {_rate(cost):,.0f} {unit or 'more'} a {cost.per}: {values}"]
        lines += [f"    such as {cost.example[:120]!r}"] * bool(cost.example)
    return failed("\n".join(lines))
