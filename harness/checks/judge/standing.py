"""How far was a contribution shown to work, if none of its calls showed a fault?"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from harness.checks.judge.signs import cut, refuses
from harness.evidence.calls import Call
from harness.evidence.guard import allowing
from harness.system import pointers

LONGEST_QUOTE = 160
# So many calls in a row are no coincidence.
SEVERAL = 3
# An answer that never changes, with more than this share of its code never entered, is a refusal in plain text.
MOST_UNENTERED = 0.4
# What takes no input may well always answer alike.
MOST_UNENTERED_WITHOUT_INPUT = 0.7
WRONG_METHOD = 405
ONLY_SAYS_WRONG_REQUEST = (404, WRONG_METHOD)


class Standing(NamedTuple):
    """`config` has the lines of dsh-e2e.yaml that would help. `telling` is the call whose input held it back."""

    state: Literal["ok", "suspect", "partly"]
    reason: str
    config: Sequence[str] = ()
    telling: Call | None = None


def did_its_work(call: Call) -> bool:
    answer = call.answer
    return answer.outcome == "answered" and not (refuses(answer) or call.stops or _passes_on_an_error(call))


def standing_of(calls: Sequence[Call], start_folder: str) -> Standing:
    """`start_folder` is where the host was started, which is not the session's workspace."""
    plain = [call for call in calls if call.is_plain]
    worked = [call for call in plain if did_its_work(call) or _is_not_held_by_its_stop(call, calls)]
    for suspicion in _suspicions(plain, worked, start_folder):
        return Standing("suspect", suspicion)
    numbers = {call.number for call in worked}
    held = [call for call in plain if call.stops and call.number not in numbers]
    if held and not any(call.stops for call in worked):
        stops = [stop for call in held for stop in call.stops]
        # A canned answer is safer than the real service. Only where we have answered is the whole address known.
        asked = [each for call in calls if call.input.condition for each in call.outside if each.kind == "request"]
        known = [next((each for each in asked if each.target == stop.target), stop) for stop in stops]
        return Standing("partly", f"the guard stopped {stops[0].what}", allowing(known))
    if worked and not _only_ever_declines(worked, plain):
        through_code = ", also through run_code" * any(call.input.way == "code" for call in calls)
        return Standing("ok", f"{len(calls)} {'call' if len(calls) == 1 else 'calls'}{through_code}")
    # To a host that has started again, all code is new.
    firsts = {call.answer.whole: call for call in reversed(plain or calls)}.values()
    telling = max(firsts, key=_how_far)
    said = _quoted(telling)
    if telling.answer.outcome == "waits":
        return Standing("partly", said)
    failures = [each for each in telling.outside if each.may_be_our_doing]
    how = "most of its code never ran, and it always answered" if worked else "it did not get past our input"
    return Standing("partly", f"{how}: {said}", allowing(failures), telling)


def _quoted(call: Call) -> str:
    """The host answers for a route that throws, and says nothing of the error."""
    escaped = [
        error.error for error in call.errors if error.fate == "escaped" and error.message not in call.answer.text
    ]
    status = str(call.answer.status) if call.answer.status >= 400 else ""
    return cut(
        " ".join(f"{status} {call.answer.text or call.answer.whole} {' '.join(escaped[:1])}".split()), LONGEST_QUOTE
    )


def _passes_on_an_error(call: Call) -> bool:
    return any(error.message and error.message in call.answer.whole for error in call.errors)


def _is_not_held_by_its_stop(call: Call, calls: Sequence[Call]) -> bool:
    """It gives the same answer when its services reply, as after a usage ping whose failure it ignores."""
    return bool(call.stops) and any(
        other.input.condition == "made-up reply"
        and pointers.without(other.input.value, "/reply") == call.input.value
        and did_its_work(other)
        and any(each.outcome == "canned" for each in other.outside)
        and not (other.errors or (other.trace and "reply" in other.trace.seen))
        and other.answer.whole == call.answer.whole
        for other in calls
    )


def _only_ever_declines(worked: Sequence[Call], plain: Sequence[Call]) -> bool:
    if len({call.answer.whole for call in worked}) > 1 or any(call.outside for call in worked):
        return False
    latest = {(each.file, each.start): each for call in plain for each in call.entered.functions}
    size = sum(each.end - each.start for each in latest.values())
    unentered = sum(each.unentered for each in latest.values())
    if all(call.input.value.get("arguments") == {} for call in plain):
        return len(worked) >= SEVERAL and unentered > MOST_UNENTERED_WITHOUT_INPUT * size
    inputs = {call.input.key for call in worked if call.input.way == "direct"}
    return len(inputs) >= SEVERAL and unentered > MOST_UNENTERED * size


def _how_far(call: Call) -> tuple[bool, bool, bool, bool, int]:
    """The most telling answer is that to a sensible input, from the call that last got further into the code."""
    texts = [value for _, value in pointers.leaves(call.input.value) if isinstance(value, str)]
    is_sensible = call.answer.status not in ONLY_SAYS_WRONG_REQUEST and not call.tests and all(texts)
    is_sensible &= not isinstance(call.input.value.get("body"), str)
    has_right_method = call.answer.status != WRONG_METHOD
    return (
        is_sensible,
        has_right_method,
        bool(call.input.from_origin("sample")),
        call.entered.first_time > 0,
        call.number,
    )


def _suspicions(plain: Sequence[Call], worked: Sequence[Call], start_folder: str) -> Iterator[str]:
    for call in plain:
        for path in (path for path in call.writes if path.startswith(start_folder)):
            name = path.removeprefix(start_folder).replace("\\", "/").lstrip("/")
            if any(value == name for _, value in pointers.leaves(call.input.value)):
                yield (
                    f"it wrote {name} to the folder where DSH was started, not to the session's workspace. "
                    f"Resolve a relative path against the session's cwd. input: {call.shown}"
                )
    clean = [call for call in worked if not call.stops]
    if len(clean) >= SEVERAL and all(any(line.level == "error" for line in call.logged) for call in clean):
        line = next(line for line in clean[0].logged if line.level == "error")
        yield f"it logs an error at every use: {cut(line.text, LONGEST_QUOTE)}"
    yield from _refused_ever_after(plain)


def _refused_ever_after(plain: Sequence[Call]) -> Iterator[str]:
    """What a new start of the plugin mends was no lack of data, but a state that it had got stuck in."""
    by_input: dict[str, list[Call]] = {}
    for call in plain:
        by_input.setdefault(call.input.key, []).append(call)
    for first, *later in by_input.values():
        refused = [call for call in later if call.answer.outcome == "refused" and not call.stops]
        if not (did_its_work(first) and refused):
            continue
        mended = next((call for call in later if call.number > refused[-1].number and did_its_work(call)), None)
        between = [call for call in plain if mended and refused[0].number <= call.number <= refused[-1].number]
        if mended and len(between) >= SEVERAL and len({call.answer.text for call in between}) == 1:
            yield f"it worked, and then refused every call until {mended.when}: {_quoted(refused[0])}"
