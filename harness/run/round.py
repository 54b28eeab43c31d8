"""One round of `--watch`: what the watcher tells it, and what it leaves out."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from harness.report.model import Report

ORDERS = "round.json"
LATE_FAILURE = "failed-after-a-restart"
LEFT_OUT = "left out of this round, as they need a restart or a removal"


class Round(msgspec.Struct, frozen=True):
    """
    folder:     the watcher's own, which outlives the round
    browser:    the CDP endpoint of the watcher's Chromium
    whole:      whether it takes the steps that need a restart or a removal
    tests:      those that did not pass in the round before
    first:      the trials to run before the others
    """

    folder: str
    browser: str = ""
    whole: bool = True
    tests: tuple[str, ...] = ()
    first: tuple[str, ...] = ()

    def write(self) -> None:
        Path(self.folder, ORDERS).write_bytes(msgspec.json.encode(self))
        Path(self.folder, LATE_FAILURE).unlink(missing_ok=True)

    def note_late_failure(self) -> None:
        Path(self.folder, LATE_FAILURE).touch()

    @property
    def failed_late(self) -> bool:
        return Path(self.folder, LATE_FAILURE).exists()


def read_round(folder: str) -> Round:
    return msgspec.json.decode(Path(folder, ORDERS).read_bytes(), type=Round)


def first_trials(last: Report | None, saved: Sequence[Path]) -> tuple[str, ...]:
    """Those that did not pass, and for each saved file the one in which most of its functions ran."""
    trials = last.trials if last else []
    names = [trial.name for trial in trials if trial.state in ("fail", "inconclusive")]
    for path in saved:
        counts = {
            trial.name: sum(count for file, count in trial.entered.items() if path.as_posix().endswith(f"/{file}"))
            for trial in trials
        }
        names += [max(counts, key=counts.__getitem__)] if any(counts.values()) else []
    return tuple(dict.fromkeys(names))
