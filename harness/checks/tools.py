"""Which tools does a session have?"""

from collections.abc import Iterable

from harness.checks.result import Result, check, inconclusive, same_names
from harness.evidence.session_log import SessionLog
from harness.evidence.turn import Turn


@check("tools.offered")
def offered(turn: Turn, expected: Iterable[str]) -> Result:
    """The request that the model got has exactly these tools."""
    if turn.tools is None:
        return inconclusive("the host asked no model in this turn", "use a preset that the native loop answers")
    return same_names(turn.tools, expected, f"the request of {turn.preset} ({turn.native_requests[0].ref})")


@check("tools.logged")
def logged(log: SessionLog, expected: Iterable[str]) -> Result:
    """The stored log's latest request/header has exactly these tools."""
    if not log.turns or log.turns[-1].tools is None:
        return inconclusive("the stored log has no request/header", "run a turn that the native loop answers first")
    return same_names(log.turns[-1].tools, expected, f"the stored log of {log.preset}")
