"""What a user can do, and when."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

Verb = Literal["create", "switch", "prompt", "tool", "stall", "cancel", "export", "restart", "kill"]
RESTARTS: tuple[Verb, ...] = ("restart", "kill")


@dataclass(frozen=True)
class Move:
    """`tool` is a prompt with a tool call, and `stall` one whose reply hangs. A restart or kill has no session."""

    verb: Verb
    session: int = 0
    preset: str = ""

    def __str__(self) -> str:
        return f"{self.verb} {self.preset}".strip()


Moves = tuple[Move, ...]


@dataclass
class SessionState:
    preset: str
    blank: bool = True
    stalled: bool = False
    # Whether the last turn that we saw end was completed, so that the next one must remember it.
    remembered: bool = False

    def verbs(self) -> list[Verb]:
        if self.stalled:
            return ["cancel", "export"]
        always: list[Verb] = ["prompt", "tool", "stall", "export"]
        return [*always, "switch"] if self.blank else always


@dataclass
class World:
    """What must be true after some moves."""

    sessions: dict[int, SessionState] = field(default_factory=dict)

    def allows(self, move: Move) -> bool:
        if move.verb in RESTARTS:
            return bool(self.sessions)
        if not (state := self.sessions.get(move.session)):
            return move.verb == "create"
        return move.verb in state.verbs() and move.preset != state.preset

    def take(self, move: Move) -> None:
        if move.verb in RESTARTS:
            for state in self.sessions.values():
                state.stalled = False
        elif move.verb in ("create", "switch"):
            self.sessions[move.session] = SessionState(move.preset)
        elif move.verb != "export":
            state = self.sessions[move.session]
            state.blank, state.stalled = False, move.verb == "stall"
            state.remembered = state.remembered if state.stalled else move.verb != "cancel"


def legal(moves: Iterable[Move]) -> Moves:
    """Without the moves that cannot be made where they stand."""
    world, kept = World(), []
    for move in moves:
        if world.allows(move):
            world.take(move)
            kept.append(move)
    return tuple(kept)


def restarts_in(plan: Sequence[Move]) -> int:
    return sum(move.verb in RESTARTS for move in plan)
