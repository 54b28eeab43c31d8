"""Does a bridge give its sessions the host's tools, capture commands, and end a broken turn visibly?"""

import json
from collections.abc import Collection, Sequence

from harness.checks.result import Result, chain, check, failed, inconclusive, link, passed, same_names
from harness.checks.routing import exchange_of, how_it_ended, reached_engine
from harness.evidence.acp import Frame, dig, items, sent, updates
from harness.evidence.turn import Turn

ESSENTIAL_TOOLS = {"file": ("read", "write", "edit"), "shell": ("bash", "pwsh"), "skill": ("skill",)}


def not_promised(finding: str, feature: str) -> Result:
    """The verdict for a bridge that shows no sign of a feature that its config never claimed."""
    remedy = (
        f"if the bridge should do this, set `bridge.contract: dsh-multi-acp`; if not, add {feature} to `bridge.without`"
    )
    return inconclusive(finding, remedy)


@check("tools.mounted")
def tools_mounted(found: Sequence[str], preset: str, exactly: Collection[str] | None = None) -> Result:
    """`found` is what the host has in the session's scope: an engine's session may never log a request/header."""
    where = f"a session of {preset}"
    if exactly is not None:
        return same_names(found, exactly, where, "plugin")
    has = f"{where} has {len(found)} tools: {', '.join(sorted(found))}"
    if lacking := [kind for kind, names in ESSENTIAL_TOOLS.items() if not set(names).intersection(found)]:
        remedy = (
            "The host's tools live in a preset's rows. If the bridge means to have none, add tools to `bridge.without`."
        )
        message = f"the preset has no {' tool, no '.join(lacking)} tool\n{has}\n{remedy}"
        return Result(verdict="fail", message=message, blame="plugin", observed=tuple(sorted(found)))
    return Result(verdict="pass", message=has, observed=tuple(sorted(found)))


@check("engine.commands_captured")
def commands_captured(frames: Sequence[Frame], route: str, status: int, body: bytes, *, promised: bool) -> Result:
    """The bridge's route lists the commands that the engine announced last."""
    if not (announcements := updates(frames, "available_commands_update")):
        return inconclusive("the engine announced no commands", "mend what routing.engine reports first")
    try:
        served = dig(json.loads(body), "commands") if status == 200 else None
    except (ValueError, RecursionError):
        served = None
    if not isinstance(served, list):
        finding = f"GET {route} gave {status} and no list of commands"
        return failed(finding, "plugin") if promised else not_promised(finding, "commands")
    names = [str(dig(command, "name") or command) for command in served]
    announced = [str(dig(command, "name")) for command in items(announcements[-1].update, "availableCommands")]
    account = f"the engine announced {len(announced)} commands ({announcements[-1].ref})"
    if lost := [name for name in announced if name not in names]:
        return failed(f"{account}, and {route} lacks {', '.join(lost)}", "plugin")
    return passed(f"{account}, and {route} lists them")


@check("turn.cancel")
def cancelled(turn: Turn, frames: Sequence[Frame]) -> Result:
    """The user's cancel stops the engine too, and the turn does not pass for a completed one."""
    exchange = exchange_of(turn, frames)
    request = exchange.request if exchange else None
    later = [frame for frame in frames if request and frame.pid == request.pid and frame.time >= request.time]
    stops = [frame for frame in sent(later, "session/cancel") if request and frame.session == request.session]
    stops += [frame for frame in later if frame.event == "exit"]
    is_visible = turn.logged.ending == "aborted" or bool(turn.logged.error)
    links = [
        *reached_engine(turn, frames),
        link("engine told to stop", stops[0].ref if stops else None, "it got no session/cancel, so it works on unseen"),
        link("shown as stopped", how_it_ended(turn) if is_visible else None, f"{how_it_ended(turn)}, not as aborted"),
    ]
    return chain(links, "plugin")


@check("turn.error_shown")
def error_shown(turn: Turn, frames: Sequence[Frame]) -> Result:
    """A turn that the engine never finished, because it died or ran out of time, ends with an error that says so."""
    exchange = exchange_of(turn, frames)
    if exchange and exchange.stop_reason == "end_turn":
        return inconclusive("the engine finished the turn, so there was no error to show", "use the scripted engine")
    silent = (
        f"the engine never finished, yet {how_it_ended(turn)} with no error, and the session shows {turn.text[:300]!r}"
    )
    shown = link("ended with an error", how_it_ended(turn) if turn.logged.error else None, silent)
    return chain([*reached_engine(turn, frames), shown], "plugin")
