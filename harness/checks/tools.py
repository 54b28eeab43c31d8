"""Which tools does a session have?"""

from collections.abc import Iterable

import msgspec

from harness.checks.result import Result, check, failed, inconclusive, passed, same_names
from harness.evidence.turn import Turn
from harness.session_log import SessionLog


@check("tools.offered")
def offered(turn: Turn, expected: Iterable[str]) -> Result:
    """The request that the model got has exactly these tools."""
    if turn.tools is None:
        return inconclusive("the host asked no model in this turn", "use a preset that the native loop answers")
    return same_names(turn.tools, expected, f"the request of {turn.preset} ({turn.native_requests[0].ref})")


@check("tools.expected")
def not_recorded(turn: Turn, build: str) -> Result:
    """There is nothing to compare with. The names are still reported, for the nightly comparison."""
    cause = f"no tool list is recorded for {turn.preset} on {build}. It has: {', '.join(turn.tools or ())}"
    result = inconclusive(cause, "review the names, then record them with `dsh-e2e run presets --update-expected`")
    return msgspec.structs.replace(result, observed=tuple(sorted(turn.tools or ())))


@check("tools.logged")
def logged(log: SessionLog, expected: Iterable[str]) -> Result:
    """The stored log's latest request/header has exactly these tools."""
    if not log.turns or log.turns[-1].tools is None:
        return inconclusive("the stored log has no request/header", "run a turn that the native loop answers first")
    return same_names(log.turns[-1].tools, expected, f"the stored log of {log.preset}")


@check("tools.preset")
def preset_in_force(found: str | None, expected: str) -> Result:
    account = f"the session's preset is {found}"
    return passed(account) if found == expected else failed(f"{account}, expected {expected}")


@check("tools.preset_locked")
def switch_refused(error_code: str | None) -> Result:
    """Once a turn has run, the host refuses to switch the preset. `error_code` is None if it did switch."""
    if error_code == "agent-preset/locked":
        return passed("the host refuses to switch the preset after a turn")
    return failed(f"expected agent-preset/locked after a turn, but the host answered {error_code or 'ok'}")
