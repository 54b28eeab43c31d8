"""What a scenario remembers from one step to the next."""

from dataclasses import dataclass, field
from typing import NoReturn

from harness.drivers.host.session import PendingTurn, Session
from harness.evidence.turn import Turn
from harness.system.errors import Unavailable


@dataclass
class Track:
    """One session. `said` also holds the prompts of turns that never ended."""

    session: Session
    turns: list[Turn] = field(default_factory=list)
    said: list[tuple[str, str]] = field(default_factory=list)
    stalled: PendingTurn | None = None
    # Whether the host has started again since the session was made, and whether it had before the latest turn.
    cold: bool = False
    resumed: bool = False

    def add(self, turn: Turn) -> None:
        self.turns.append(turn)
        self.resumed = self.cold
        if any(turn.prompt in text for text in turn.logged.prompts):
            self.said.append((turn.prompt, turn.text))


def missing(what: str) -> NoReturn:
    """The order of steps is checked on loading, so only a step that failed as declared can leave something out."""
    cause = f"this step needs {what}, which an earlier step failed to give"
    raise Unavailable("scenario.step", cause, "move it before the step with `fails`, or remove it")
