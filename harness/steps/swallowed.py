"""Errors from a plugin's code that the host has swallowed."""

from collections.abc import Iterable, Sequence

from harness.checks import contributions, judge
from harness.checks.result import Result, cause_of, one_for_each_cause
from harness.drivers.host import observer
from harness.drivers.rig import Rig
from harness.evidence.contribution import Thrown
from harness.evidence.guard import Outside
from harness.evidence.trials import TrialName
from harness.steps.calls.kinds import kind_of
from harness.steps.context import Context, Repetition

# A stop this shortly before an error may have led to it.
STOP_SECONDS = 5


def new_errors(context: Context) -> list[Thrown]:
    """Those since the last look that belong to no made-up call, which has its own judged."""
    errors = observer.thrown(context.rig, context.judged_errors)
    context.judged_errors += len(errors)
    calls = context.examiner.caller.calls if context.examiner and errors else []
    in_calls = {error.ref for call in calls for error in call.errors}
    return [error for error in errors if error.ref not in in_calls]


def faults_among(context: Context, errors: Sequence[Thrown]) -> list[Result]:
    """The plugin's programming errors. A companion's count only where they explain a failure."""
    faults = faults_in(context.rig, [error for error in errors if context.owner_of(error.plugin) == "plugin"])
    for error in (each for each in faults if each.kind):
        context.mark(error.kind, error.name, "fail", error.error.partition("\n")[0])
        # A part of the prompt may trip on what a guess of ours has stored.
        if context.examiner and kind_of(error.kind).is_shown_to_model:
            repetition = context.examiner.history.repetition(None, {"prompt": "Say hello"}, (error.kind, error.name))
            context.repetitions.setdefault(cause_of(contributions.swallowed(error)), repetition)
    return one_for_each_cause(map(contributions.swallowed, faults))


def record_faults_of_world(context: Context, world: str, trial: TrialName) -> None:
    """For a step that has changed the plugin's world, which only its whole trial can do again. `world` tells how."""
    for result in faults_among(context, new_errors(context)):
        context.record(result.saying(world))
    for result in (each for each in context.results if not each.ok):
        context.repetitions.setdefault(cause_of(result), Repetition([[{"trial": trial}]]))


def faults_in(rig: Rig, errors: Iterable[Thrown]) -> list[Thrown]:
    return [error for error in errors if judge.is_fault_unasked(error, _stops_before(rig, error))]


def _stops_before(rig: Rig, error: Thrown) -> list[Outside]:
    outside = rig.guard.since(rig.guard.start_mark)
    return [
        each for each in outside if each.is_stop and 0 <= error.time - each.time <= STOP_SECONDS and not each.resource
    ]
