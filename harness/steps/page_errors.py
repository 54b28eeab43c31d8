"""Judge the errors of the open page that no visit to a screen has taken. Each is judged once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from harness.checks import judge, page
from harness.checks.result import Result, cause_of
from harness.evidence.guard import Outside
from harness.evidence.page import PageEvent, PageState
from harness.steps.context import Context


async def new_errors(context: Context) -> list[Result]:
    """The crashes since the last look. Those of a page that has given up follow from that."""
    errors = await context.page.take_errors()
    return [] if context.page.has_given_up else crashes_among(context, errors)


def crashes_among(context: Context, errors: Sequence[PageEvent]) -> list[Result]:
    """An error that has its finding gets no second one."""
    is_cut_off = bool(errors and _stops(context))
    judged = [each for each in errors if each.kind != "caught" and not (is_cut_off and _may_tell_of_refusal(each))]
    results = _by_cause(context, judged, page.no_crash)
    return [each for each in results if not (each.ok or (each.source and cause_of(each) in context.reported))]


async def judge_load(context: Context, state: PageState) -> list[Result]:
    await context.page.take_errors()
    if not state.usable:
        faults = [each for each in state.errors if judge.is_page_fault(each)]
        return [_owned(context, page.boots(state), faults[0]) if faults else page.boots(state)]
    stops, errors = _stops(context), []
    is_refused = any(each.request and each.request.is_from_script for each in state.errors)
    for error in (each for each in state.errors if each.kind != "logged" or judge.is_page_fault(each, stops)):
        if error.request:
            is_excused = not judge.is_request_fault(error.request, stops)
        else:
            is_excused = bool(stops or (is_refused and error.kind == "error")) and _may_tell_of_refusal(error)
        if is_excused or (error.thrown and error.thrown.raiser == "browser" and error.kind != "crash"):
            context.note(f"the page could not load something: {error.summary}")
        else:
            errors.append(error)
    results = _by_cause(context, errors, lambda some: page.boots(replace(state, errors=list(some))))
    return list(results) or [page.boots(replace(state, errors=[]))]


def _may_tell_of_refusal(error: PageEvent) -> bool:
    """A plugin whose service is out of reach says so in its own words, or throws an error of its own."""
    return error.kind != "crash" and not (error.thrown and judge.nature_of(error.thrown) != "refusal")


def _stops(context: Context) -> list[Outside]:
    since = context.page.recording.loaded_at
    return [
        each for each in context.rig.guard.since(context.rig.guard.start_mark) if each.is_stop and each.time >= since
    ]


def _by_cause(
    context: Context, errors: Sequence[PageEvent], check: Callable[[Sequence[PageEvent]], Result]
) -> Iterator[Result]:
    """One for each line that threw and each request that failed. Other errors most likely follow from a line."""
    faults = {_line_of(each): each for each in reversed(errors) if judge.is_page_fault(each)}
    requests = {each.summary: each for each in errors if each.request}
    rest = [each for each in errors if not (each.request or judge.is_page_fault(each))]
    for at, fault in enumerate(reversed(faults.values())):
        yield _owned(context, check([fault, *rest * (at == 0)]), fault)
    yield from (check([each]).about(outcome) for outcome, each in requests.items())
    if rest and not faults:
        # The host may refuse a line of the plugin's at each load, which is one cause.
        placed = next((each.thrown for each in rest if each.thrown and each.thrown.place), None)
        yield result.raised(placed) if not (result := check(rest)) and placed else result


def _line_of(error: PageEvent) -> object:
    return error.entry, (error.thrown.place, error.thrown.error_class) if error.thrown else None


def _owned(context: Context, result: Result, error: PageEvent) -> Result:
    if not context.plugin_name:
        return result
    owner = context.owner_of(error.owner)
    if owner == "companion":
        result = result.saying(f"The code that threw is that of the companion {error.owner}.")
    elif error.entry:
        context.mark("slot", error.entry, "fail", error.summary)
    return (result.raised(error.thrown) if error.thrown else result).blaming(owner)
