"""A plan as the steps of a scenario, with what must hold after each move. What is saved is what ran."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from harness.plans.hunt.moves import RESTARTS, Move, Moves, World

Written = str | dict[str, Any]


@dataclass(frozen=True)
class Party:
    """Who must answer under a preset, and a reply with a harmless call of one of its tools."""

    name: str
    tool_call: dict[str, Any]


@dataclass(frozen=True)
class Line:
    """`move` is an index into the plan. `session` is 0 for a step that acts on the host."""

    move: int
    session: int
    step: Written


def lines_of(plan: Moves, parties: Mapping[str, Party]) -> Iterator[Line]:
    world = World()
    for index, move in enumerate(plan):
        had_a_turn = move.session in world.sessions and world.sessions[move.session].remembered
        world.take(move)
        if move.verb in RESTARTS:
            yield Line(index, 0, move.verb)
            for number, state in world.sessions.items():
                yield Line(index, number, {"expect": {"preset": state.preset, "kept": ["turns"], "log": "valid"}})
        else:
            preset = world.sessions[move.session].preset
            steps = _steps(move, f"Prompt {index + 1}.", preset, parties[preset], had_a_turn)
            yield from (Line(index, move.session, step) for step in steps)


def _steps(move: Move, prompt: str, preset: str, party: Party, had_a_turn: bool) -> list[Written]:
    stored = {"kept": ["turns"], "log": "valid"}
    match move.verb:
        case "create":
            return [{"new": preset, "name": name_of(move.session)}, {"expect": {"preset": preset, "log": "valid"}}]
        case "switch":
            return [{"switch": preset}, {"expect": {"preset": preset, "log": "valid"}}]
        case "stall":
            return [{"prompt": prompt, "replies": [{"stall": "Let me think"}]}, {"expect": {"log": "valid"}}]
        case "cancel":
            return ["cancel", {"expect": stored}]
        case "export":
            return ["export"]
    replies = {"replies": [party.tool_call, f"Done with {prompt}"]} if move.verb == "tool" else {}
    remembers = {"kept": ["history", "turns"]} if had_a_turn else {}
    return [
        {"prompt": prompt} | replies,
        {"expect": {"preset": preset, "answered_by": party.name} | stored | remembers},
    ]


def name_of(session: int) -> str:
    return f"session-{session}"


def written(lines: Sequence[Line]) -> list[Written]:
    """With `use` wherever the session changes, and with names only if it ever does."""
    steps: list[Written] = []
    several, current = len({line.session for line in lines} - {0}) > 1, 0
    for line in lines:
        step = line.step
        if isinstance(step, dict) and "new" in step:
            step = step if several else {"new": step["new"]}
        elif line.session not in (0, current):
            steps.append({"use": name_of(line.session)})
        steps.append(step)
        current = line.session or current
    return steps
