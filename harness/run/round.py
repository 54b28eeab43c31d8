"""One round of `--watch`: what the watcher tells it, and what it leaves out."""

from pathlib import Path

import msgspec

ORDERS = "round.json"
LATE_FAILURE = "failed-after-a-restart"
LEFT_OUT = "left out of this round, as they need a restart or a removal"


class Round(msgspec.Struct, frozen=True):
    """
    folder:     the watcher's own, which outlives the round
    browser:    the CDP endpoint of the watcher's Chromium
    whole:      whether it takes the steps that need a restart or a removal
    tests:      those that did not pass in the round before
    scenarios:  the files that repeat its failures
    """

    folder: str
    browser: str = ""
    whole: bool = True
    tests: tuple[str, ...] = ()
    scenarios: tuple[str, ...] = ()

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
