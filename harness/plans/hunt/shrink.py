"""Make a failing plan short, within a budget: a restart costs as much as dozens of other moves."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace

from harness.plans.hunt.moves import RESTARTS, Move, Moves, legal, restarts_in

MOST_TRIES = 40
MOST_RESTARTS = 6

StillFails = Callable[[Moves], Awaitable[Moves | None]]
"""Plays a plan. If it fails in the same way, gives it back, cut after the move that failed."""


async def shrink(plan: Moves, session: int, still_fails: StillFails) -> Moves:
    """`session` is the one that failed. Only a plan that was seen to fail is given back."""
    tried, restarts = {plan}, 0
    while True:
        for candidate in map(legal, _simpler(plan, session)):
            cost = restarts_in(candidate)
            if not candidate or candidate in tried or len(tried) > MOST_TRIES or restarts + cost > MOST_RESTARTS:
                continue
            tried.add(candidate)
            restarts += cost
            if shorter := await still_fails(candidate):
                tried.add(plan := shorter)
                break
        else:
            return plan


def _simpler(plan: Moves, session: int) -> Iterator[list[Move]]:
    """The boldest guesses first, and of those the ones that need no restart."""
    own = [move for move in plan if move.session in (0, session)]
    yield [move for move in own if move.verb not in RESTARTS]
    restarts = [index for index, move in enumerate(own) if move.verb in RESTARTS]
    once = [move for index, move in enumerate(own) if index not in restarts[:-1]]
    essential = [move for move in once[:-1] if move.verb in ("create", "switch", *RESTARTS)] + once[-1:]
    yield _plainer(_unswitched(essential))
    yield essential
    yield once
    yield own
    yield _unswitched(list(plan))
    for index in reversed(range(len(plan) - 1)):
        yield [*plan[:index], *plan[index + 1 :]]
    for index, move in enumerate(plan):
        yield [*plan[:index], *_plainer([move]), *plan[index + 1 :]]


def _plainer(moves: list[Move]) -> list[Move]:
    return [
        Move("restart") if move.verb == "kill" else replace(move, verb="prompt") if move.verb == "tool" else move
        for move in moves
    ]


def _unswitched(moves: list[Move]) -> list[Move]:
    """Each session is created with the preset that it ends up with."""
    final = {move.session: move.preset for move in moves if move.preset}
    kept = (move for move in moves if move.verb != "switch")
    return [replace(move, preset=final[move.session]) if move.preset else move for move in kept]
