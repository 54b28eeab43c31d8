"""What was done to a plugin, in order, and the few steps of it that show a fault again."""

from collections.abc import Sequence
from typing import Any

from harness.checks import judge
from harness.drivers.exercise.values import type_suggested_by
from harness.evidence.calls import SERVICE_FAILURES, STRANGERS, Call, as_json
from harness.steps.calls.kinds import CALLED
from harness.steps.context import Repetition, Written
from harness.system import pointers

MOST_CALLS = 40


class History:
    """It holds calls, and steps of a scenario for what else happened, such as a restart."""

    def __init__(self) -> None:
        self._entries: list[Call | Written] = []
        self._changed: dict[str, Any] = {}
        self._setup: list[Written] = []

    def add(self, entry: Call | Written) -> None:
        self._entries.append(entry)

    def note_settings(self, changed: dict[str, Any], setup: Sequence[Written] = ()) -> None:
        """Those that differ from the user's from now on, and the steps that give them to a scenario."""
        self._changed, self._setup = changed, list(setup)

    @property
    def settings(self) -> str:
        told = [f"{where} {as_json(patch)}" for where, patch in self._changed.items() if patch]
        return f"changed settings: {', '.join(told)}" if told else ""

    def repetition(
        self, call: Call | None, last_step: Written | None = None, contribution: tuple[str, str] | None = None
    ) -> Repetition:
        """From the call alone to all that may have left the data for it, but for our wild guesses."""
        end = next((at for at, entry in enumerate(self._entries) if entry is call), len(self._entries))
        before = self._entries[:end]
        calls = [entry for entry in before if isinstance(entry, Call)]
        usable = [each for each in calls if _may_have_left_data(each) and not is_wild(each)]
        storing = [each for each in usable if each.writes] or usable
        firsts = list({each.input.target: each for each in reversed(storing)}.values())
        whole = list({each.input.key: each for each in usable if each.writes or each.entered.first_time}.values())
        events = [entry for entry in before if not isinstance(entry, Call)]
        choices: list[list[Call | Written]] = [[], [*firsts[-3:], *events], [*whole[-MOST_CALLS:], *events]]
        ending = [*filter(None, [call])]
        ways = [self._steps([*chosen, *ending], before + ending, last_step) for chosen in choices]
        taken = (each for each in calls if is_wild(each) and _may_have_been_kept(each))
        wild = max(taken, key=lambda each: (bool(each.writes), _is_reply(each)), default=None)
        # What a stranger may do does not depend on how sensible the stored data is.
        is_about_strangers = call and call.input.condition in STRANGERS
        doubt = (
            f"This shows only after it had taken a guess of ours, such as {wild.shown}"
            if wild and not is_about_strangers
            else ""
        )
        distinct = [way for at, way in enumerate(ways) if way not in ways[:at]]
        # What it has kept in memory alone, only the contribution that asked for it is known to see.
        has_our_reply = wild and _is_reply(wild) and (wild.writes or (call and call.input.target == wild.input.target))
        return Repetition(distinct, doubt, contribution, is_ours_alone=bool(has_our_reply))

    def _steps(
        self, chosen: list[Call | Written], everything: list[Call | Written], last: Written | None
    ) -> list[Written]:
        by_number = {entry.number: entry for entry in everything if isinstance(entry, Call)}
        needed = [entry for entry in chosen if isinstance(entry, Call)]
        kept: dict[int, dict[str, str]] = {}
        for call in needed:
            for link in (link for link in call.input.links.values() if link.call in by_number):
                needed += [by_number[link.call]] * (link.call not in kept)
                names = kept.setdefault(link.call, {})
                names.setdefault(link.pattern, f"id{sum(map(len, kept.values())) + 1}")
        included = {id(entry) for entry in (*chosen, *needed)}
        steps = [
            _written(entry, kept) if isinstance(entry, Call) else entry for entry in everything if id(entry) in included
        ]
        if last and everything and isinstance(everything[-1], Call) and isinstance(last, dict) and "route" in last:
            steps.pop()
        return [*self._setup, "new", *steps, *filter(None, [last])]


def _written(call: Call, kept: dict[int, dict[str, str]]) -> Written:
    given = call.input
    for pointer, link in given.links.items():
        if name := kept.get(link.call, {}).get(link.pattern):
            is_number = isinstance(given.id_at(pointer), int)
            given = given.with_id(pointer, f"${{{name}{'.number' * is_number}}}")
    keep = {name: pattern for pattern, name in kept.get(call.number, {}).items()}
    step = CALLED[given.kind].authored(given)
    step |= {"keep": keep or None, "under": given.condition or None} if "any_answer" in step else {}
    return {key: value for key, value in step.items() if value is not None}


def _may_have_left_data(call: Call) -> bool:
    if call.input.condition in SERVICE_FAILURES:
        return bool(call.writes)
    return judge.did_its_work(call) and not call.input.condition and call.input.value.get("method") != "GET"


def _may_have_been_kept(call: Call) -> bool:
    """A plugin may store something first and stumble over it then."""
    return call.answer.outcome == "answered" or bool(call.writes) or _is_reply(call)


def _is_reply(call: Call) -> bool:
    return call.input.condition == "made-up reply"


def is_wild(call: Call) -> bool:
    """Whether it may have stored something that no real client or service would send."""
    given = call.input
    if _is_reply(call) or given.from_origin("data") or isinstance(given.value.get("body"), str):
        return True
    if not given.open_parts or given.value.get("method") == "GET":
        return False
    guesses = {at: pointers.get(given.value, at) for at in given.from_origin("guess") if at != "/path"}
    return given.is_traced or bool(call.tests) or not guesses or any(_is_odd(*each) for each in guesses.items())


def _is_odd(pointer: str, value: Any) -> bool:
    return value in ({}, [], [{}]) or type(value) not in (str, type_suggested_by(pointers.name_of(pointer)))
