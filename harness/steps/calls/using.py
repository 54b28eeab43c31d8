"""The ways of using all of a plugin's contributions that several trials, and the step `exercise`, share."""

from collections.abc import Iterable, Sequence

from harness.checks import contributions, judge
from harness.drivers.exercise.order import destroys, order_of
from harness.drivers.exercise.values import TRICKY
from harness.evidence.calls import Call, Input, Way
from harness.evidence.contribution import Registered
from harness.steps.calls.caller import resolved
from harness.steps.calls.examiner import examiner_of
from harness.steps.calls.explorer import Explorer
from harness.steps.calls.history import is_wild
from harness.steps.calls.inventory import contributed, mark_listed
from harness.steps.calls.keys import ExerciseKeys
from harness.steps.calls.kinds import CALLED
from harness.steps.calls.removal import used_session
from harness.steps.calls.target import Target
from harness.steps.context import Context

MOST_REGULARS = 4


async def explorer_for(context: Context, keys: ExerciseKeys) -> Explorer:
    examiner = await examiner_of(context)
    examiner.knowledge.values.session = "${session}"
    return Explorer(examiner, context.fill(keys.samples))


async def add_targets(context: Context, explorer: Explorer, keys: ExerciseKeys, preset: str = "") -> list[Target]:
    """Those of this preset's session that the explorer did not have, in the order in which to use them."""
    listed = await contributed(context, await explorer.examiner.caller.sessions.of(preset))
    mark_listed(context, listed)
    new = [each for each in listed if each.kind in CALLED and (each.kind, each.name) not in explorer.targets]
    return [target for each in in_order(new) if (target := await add_target(context, explorer, keys, each, preset))]


async def add_target(
    context: Context, explorer: Explorer, keys: ExerciseKeys, each: Registered, preset: str = ""
) -> Target | None:
    if reason := _why_not(context, each, keys):
        context.mark(each.kind, each.label, "not exercised", reason)
        return None
    if contributions.may_remove_a_session(each):
        explorer.examiner.knowledge.values.spare_sessions[each.name] = (await used_session(context)).session.id
    return explorer.add(each, preset)


def in_order(listed: Iterable[Registered]) -> list[Registered]:
    """Routes come after the rest, as what we guess for them may spoil the data."""
    return sorted(listed, key=lambda each: (each.kind in ("route", "timer") or each.prefix, order_of(each.name)))


def _why_not(context: Context, each: Registered, keys: ExerciseKeys) -> str:
    if each.label in keys.skip:
        return "the config skips it"
    if unguarded := context.rig.guard.unguarded():
        return unguarded[0].reason
    if not (each.plugin or each.kind == "skill" or each.label in keys.samples):
        return f"row {each.row} serves it, which cannot be guarded; give input under `exercise.samples`"
    return ""


def regular_calls(explorer: Explorer, targets: Iterable[Target]) -> list[Call]:
    """A few calls of each that stand for its everyday use, in the order in which they were made."""
    chosen: list[Call] = []
    for target in (each for each in targets if each.kind.is_repeated):
        calls = explorer.examiner.calls.get(target.key, [])
        plain = [call for call in calls if call.is_plain and not (call.tests or destroys(call.input) or is_wild(call))]
        worked = [call for call in plain if judge.did_its_work(call)]
        odd = [call for call in worked if call.writes and TRICKY[-12:] in call.input.key.replace("\\\\", "\\")][:1]
        kept = [call for call in worked if call.entered.first_time]
        # A route is many things, one for each path.
        ends = {(call.input.value.get("method"), call.input.value.get("path")): call for call in worked}
        own = {call.input.key: call for call in [*odd, *ends.values(), *kept] or plain[:1]}
        chosen += list(own.values())[: MOST_REGULARS + 2 * len(ends) - 2]
    return sorted(chosen, key=lambda call: (not call.writes, call.number))


async def send_again(
    explorer: Explorer, calls: Sequence[Call], *, way: Way = "direct", with_new_ids: bool = True
) -> list[Call]:
    """`with_new_ids`, each value that came from the answer to one of these is taken anew from the new answer."""
    answers: dict[int, Call] = {}
    for call in calls:
        given: Input = resolved(call.input, answers if with_new_ids else {}).but(
            way=way if call.input.kind == "tool" else "direct"
        )
        if made := await explorer.send(explorer.targets[given.target], given, again=True):
            answers[call.number] = made
    return list(answers.values())
