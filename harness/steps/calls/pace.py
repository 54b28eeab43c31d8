"""Keep slow contributions from taking all of a trial's time."""

from collections.abc import Sequence

from harness.evidence.calls import Call, Input

# A contribution whose calls are all this slow gets only a few in each part of the trial.
SLOW_SECONDS, FEW_CALLS = 1, 4
# Once the calls that are this slow have taken so long together, they are not repeated.
VERY_SLOW_SECONDS, MOST_SECONDS = 1.5, 45


class Pace:
    """`spared` are the contributions that it has held back a call of."""

    def __init__(self) -> None:
        self.spared: dict[str, None] = {}
        self.seconds_left: float = MOST_SECONDS
        self._very_slow: set[object] = set()

    def note(self, call: Call) -> None:
        if call.seconds > VERY_SLOW_SECONDS:
            self.seconds_left -= call.seconds
            self._very_slow.add(_end_of(call.input))
        else:
            self._very_slow.discard(_end_of(call.input))

    def allows(self, given: Input) -> bool:
        if is_held := self.seconds_left < 0 and _end_of(given) in self._very_slow:
            self.spared[given.value.get("path", given.name)] = None
        return not is_held


def has_had_enough(calls: Sequence[Call], when: str) -> bool:
    """`calls` are those of one contribution, and `when` is the part of the trial."""
    latest = [call for call in calls[-FEW_CALLS:] if call.when == when]
    return len(latest) == FEW_CALLS and min(call.seconds for call in latest) > SLOW_SECONDS


def _end_of(given: Input) -> object:
    return given.target, given.value.get("method"), given.value.get("path")
