"""What the steps that exercise a plugin remember, and how a contribution gets its state."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.checks import exercise, turn
from harness.checks.result import passed
from harness.drivers.exercise import workspace
from harness.drivers.exercise.caller import Caller
from harness.drivers.exercise.values import Values
from harness.drivers.host import observer
from harness.drivers.host.presets import main_preset
from harness.drivers.host.session import Session
from harness.evidence.contribution import Attempt, Registered
from harness.evidence.turn import Turn
from harness.steps.context import Context
from harness.steps.host import HomeFiles
from harness.steps.swallowed import Causes
from harness.system.errors import Unavailable

TEXT_SUFFIXES = (".js", ".mjs", ".cjs", ".json", ".md", ".txt", ".yml", ".yaml", ".html")


@dataclass
class Exercised:
    """`found` has what the plugin contributes by preset, with "" for the main one. `changed` tells of the settings."""

    found: dict[str, list[Registered]] = field(default_factory=dict)
    attempts: dict[tuple[str, str], list[Attempt]] = field(default_factory=dict)
    failed: set[tuple[str, str]] = field(default_factory=set)
    through_code: set[str] = field(default_factory=set)
    sessions: dict[str, Session] = field(default_factory=dict)
    caller: Caller | None = None
    is_furnished: bool = False
    broken_turns: int = 0
    changed: str = ""


async def session_in(context: Context, preset: str | None, *, anew: bool = False) -> Session:
    """These steps keep sessions of their own, and leave the current one as it is."""
    state, current = context.state(Exercised), context.current
    preset = preset or await main_preset(context.rig)
    if anew or preset not in state.sessions or state.sessions[preset].unfinished:
        state.sessions[preset] = context.go_to(await context.rig.session(preset)).session
        context.current = current
    session = state.sessions[preset]
    # This resumes it after a restart.
    await session.commands()
    return session


async def contributed(context: Context, session: Session) -> list[Registered]:
    """What this session has from the plugin's code, and from rows of the host's modules that its patch inserts."""
    if (listed := await observer.inventory(context.rig, session.id)) is None:
        cause = f"dsh {context.rig.build.name} does not let dsh-e2e see what a plugin registers"
        raise Unavailable("exercise.listed", cause, "name the plugin under test, or use --quick")
    name = context.plugin_name
    rows = {row.id for row in (await context.composition()).rows if row.owner == name}
    return [each for each in listed if each.plugin == name or (not each.plugin and each.row in rows)]


def furnish(context: Context) -> None:
    state = context.state(Exercised)
    if not state.is_furnished:
        workspace.fill(context.rig.home.workspace)
        state.is_furnished = True


async def guarded_caller(context: Context) -> Caller:
    """The guard stays on afterwards, as a call may act after it has returned."""
    state, rig = context.state(Exercised), context.rig
    await rig.guard.switch_on()
    context.state(HomeFiles).begin_calls(rig.home)
    furnish(context)
    # A plugin's tool may ask the model, or make the agent go on.
    rig.model.lenient = True
    if not state.caller:
        state.caller = Caller(rig, rig.guard, Values(rig.home.workspace, await workspace.serve_site(rig)))
    return state.caller


def wording(context: Context) -> str:
    """All the text that the plugin ships."""
    return _text_in(context.rig.home.profile / "node_modules" / (context.plugin_name or ""))


@functools.lru_cache(maxsize=1)
def _text_in(folder: Path) -> str:
    files = (path for path in folder.rglob("*") if path.suffix in TEXT_SUFFIXES and path.is_file())
    return "\n".join(path.read_text(encoding="utf-8", errors="replace") for path in files)


def judge(context: Context, used: Registered, attempts: Sequence[Attempt]) -> None:
    """Record each new fault, and give the contribution its state from all its uses so far."""
    state, key, label = context.state(Exercised), (used.kind, used.name), used.label
    if not attempts:
        return
    state.attempts[key] = so_far = [*state.attempts.get(key, []), *attempts]
    faults = exercise.faults(attempts, wording(context))
    for cause, fault in faults.items():
        state.failed.add(key)
        context.mark(used.kind, label, "fail", fault.message.partition("\n")[0])
        # A line of code is one cause, whichever contribution reaches it.
        if context.state(Causes).is_new(cause if fault.id == "exercise.throws" else f"{key} {cause}"):
            context.record(exercise.in_contribution(fault, f"{used.kind} {label}").saying(state.changed))
    if key in state.failed:
        return
    calls = f"{len(so_far)} {'call' if len(so_far) == 1 else 'calls'}"
    ran = calls + ", also through run_code" * (used.name in state.through_code and used.kind == "tool")
    shortfall = exercise.shortfall(so_far)
    context.mark(used.kind, label, "partly" if shortfall else "ok", shortfall or ran)
    if len(so_far) == len(attempts):
        context.record(passed(f"{used.kind} {label} shows no fault in {calls}").named("exercise.throws"))


def judge_turn(context: Context, session: Session, ended: Turn, *, was_stopped: bool, after: str) -> None:
    """A plugin may block or end a turn on purpose. A session whose turn broke is not used again."""
    state = context.state(Exercised)
    context.tracks[session.id].add(ended)
    if ended.logged.ending != "error":
        return
    state.sessions = {preset: other for preset, other in state.sessions.items() if other is not session}
    context.broke_off = True
    state.broken_turns += 1
    if not was_stopped and context.state(Causes).is_new(ended.logged.error):
        context.record(turn.completed(ended).saying(f"input: {after}", state.changed))
