"""Let the online services of each call fail, in each of the ways in which real ones do."""

from collections.abc import Sequence

from harness.evidence.calls import SERVICE_FAILURES, Call
from harness.steps.calls.explorer import Explorer

MOST_CALLS_OF_ONE = 3


async def fail_in_turn(explorer: Explorer, calls: Sequence[Call], *, again: bool = False) -> None:
    """Unless it is to be done `again`, those that have had their turn are left out."""
    latest_first = [call for call in reversed(calls) if _is_online(call)]
    for target in list(explorer.targets.values()):
        online = {_services_of(call): call for call in latest_first if call.input.target == target.key}
        for call in list(online.values())[-MOST_CALLS_OF_ONE:]:
            for condition in SERVICE_FAILURES:
                made = await explorer.send(target, call.input.but(condition=condition), again=again)
                # It may try again with growing pauses, which is sound and slow.
                if not made or made.answer.outcome in ("waits", "hung"):
                    break


def _is_online(call: Call) -> bool:
    return call.is_plain and not call.tests and bool(_services_of(call))


def _services_of(call: Call) -> tuple[object, ...]:
    """With the line that asks, and what the call was about, as one line often asks for many."""
    attempts = [each for each in call.outside if each.lacks_its_service]
    code = tuple((each.file, each.start) for each in call.entered.functions)
    return (code, *sorted({each.target for each in attempts})) if attempts else ()
