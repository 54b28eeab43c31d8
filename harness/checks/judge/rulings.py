"""Is a sign a fault? It is if the input was legitimate and we did not cause it. Experiments settle what is in doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from harness.checks.judge.errors import LIKE_AN_OUTAGE, is_wrong_for_any_input
from harness.checks.judge.signs import Sign, Wording, signs_of
from harness.evidence.calls import SERVICE_FAILURES, Call, Input
from harness.system import pointers

PLAIN_TEXT = "lighthouse"
# Text in the forms that a built-in function may insist on.
FORMS = (PLAIN_TEXT, "2031-05-17", "1", "09:30", "2031-05", "en")
# A value of each type, for a field of which nothing says what it holds.
TYPES: tuple[Any, ...] = (PLAIN_TEXT, {}, [], 1, True)
NO_PATH = "no-such-thing"
MOST_EXPERIMENTS = 40
# A host that ends or stands still is wrong whatever was sent.
GRAVE = ("crashed", "froze")


@dataclass(frozen=True)
class Fault:
    sign: Sign
    call: Call


@dataclass(frozen=True)
class Doubt:
    """The call that would settle it. Once that is among the experiments, the ruling goes on."""

    experiment: Input


@dataclass(frozen=True)
class Unsettled:
    """No experiment has excused the sign, and too many are left to make them all."""


def _was_answered(call: Call) -> bool:
    return call.answer.outcome == "answered"


class _Open(Exception):
    def __init__(self, experiment: Input) -> None:
        self.experiment = experiment


def rule(call: Call, sign: Sign, experiments: Sequence[Call], wording: Wording) -> Fault | Doubt | Unsettled | None:
    """`experiments` are the calls that were made so far to test this one."""
    try:
        return Fault(sign, call) if _Hearing(call, sign, experiments, wording).finds_fault() else None
    except _Open as question:
        return Doubt(question.experiment) if len(experiments) < MOST_EXPERIMENTS else Unsettled()


def is_planted(sign: Sign, calls: Sequence[Call]) -> bool:
    """Whether an answer may show an object as text only because one of these calls has stored a guess of ours."""
    stored = (call for call in calls if call.writes and _was_answered(call))
    guesses = (pointers.get(call.input.value, at) for call in stored for at in call.input.from_origin("guess"))
    return sign.word == "[object Object]" and any(guess in ({}, [{}]) for guess in guesses)


class _Hearing:
    def __init__(self, call: Call, sign: Sign, experiments: Sequence[Call], wording: Wording) -> None:
        self._call, self._input, self._sign, self._wording = call, call.input, sign, wording
        self._made = {each.input.key: each for each in (call, *experiments)}

    def finds_fault(self) -> bool:
        sign, given = self._sign, self._input
        if sign.error and is_wrong_for_any_input(sign.error):
            return True
        if given.is_traced or given.condition == "made-up reply":
            return False
        if sign.kind in GRAVE:
            return True
        if given.from_origin("data"):
            return False
        # What else goes wrong after a failure that we caused follows from it.
        if given.condition and sign.kind not in ("mistake", "hung"):
            return False
        doubts = (self._outlasts_stops, self._is_about_its_path, self._outlasts_guesses, self._outlasts_forms)
        return all(is_settled() for is_settled in doubts) and self._shows_in_turn()

    def _trying(self, experiment: Input) -> Call:
        if (made := self._made.get(experiment.key)) is None:
            raise _Open(experiment)
        return made

    def _recurs(self, other: Call) -> bool:
        return any(sign.key == self._sign.key for sign in signs_of(other, self._wording))

    def _cures(self, other: Call) -> bool:
        """A call that was refused before it got as far shows nothing."""
        error = self._sign.error
        got_as_far = error.site in other.entered.reached if error and error.site else False
        is_uncounted = not other.entered.functions or not (error and error.site)
        # A refusal that quotes our own value is cured by one that quotes another.
        ended_as_well = _was_answered(other) or (not error and not _was_answered(self._call))
        return not self._recurs(other) and (got_as_far or (is_uncounted and ended_as_well))

    def _outlasts_stops(self) -> bool:
        """A service that is down is real. Of any other stop we cannot tell what would have come without it."""
        if not (stops := self._call.stops):
            return True
        if self._input.condition in SERVICE_FAILURES or any(stop.kind not in LIKE_AN_OUTAGE for stop in stops):
            return False
        worlds = [self._input.but(condition="dropped")]
        if self._sign.kind not in ("mistake", "hung"):
            worlds.append(self._input.putting("/reply", {}, "guess").but(condition="made-up reply"))
        return all(self._recurs(other := self._trying(each)) and not other.stops for each in worlds)

    def _is_about_its_path(self) -> bool:
        """What happens for any path that we make up says nothing about the paths that the plugin's own client uses."""
        if "/path" not in self._input.origins or self._sign.kind == "hung":
            return True
        return not self._recurs(self._trying(self._input.with_id("/path", NO_PATH)))

    def _outlasts_guesses(self) -> bool:
        sign, given = self._sign, self._input
        guesses = [pointer for pointer in given.from_origin("guess") if pointer != "/path"]
        if sign.kind in ("hung", "unusable") or not (guesses or given.open_parts):
            return True
        # Anybody may leave a field out, and the plugin has to refuse that rather than stumble.
        if not guesses and sign.kind == "mistake" and sign.error and sign.error.fate == "escaped":
            return True
        trace = self._trying(given.but(is_traced=True)).trace
        unseen = [part for part in given.open_parts if not trace or pointers.keys_of(part)[0] not in trace.seen]
        if any(pointers.get(given.value, part) not in (None, {}) for part in unseen) and not guesses:
            return False
        return not any(
            self._cures(self._trying(each)) for each in self._retyped(guesses, trace.missing if trace else ())
        )

    def _retyped(self, guesses: Sequence[str], missing: Sequence[str]) -> Iterator[Input]:
        """The field that was read last is the likeliest cause."""
        for value in TYPES:
            for pointer in [*reversed(missing), *guesses]:
                if isinstance(value, str) or pointers.keys_of(pointer)[0] in ("body", "arguments"):
                    yield self._input.putting(pointer, value, "guess")

    def _outlasts_forms(self) -> bool:
        """Text that is valid by the schema may still not be the date, number or name that a built-in function needs."""
        sign, given = self._sign, self._input
        free = given.from_origin("schema", "code", "guess")
        if sign.kind == "lack":
            texts = map(given.id_at, given.origins)
            return not any(text and isinstance(text, str) and text in sign.account for text in texts)
        is_about_values = sign.kind in ("value", "number") or (sign.kind == "shown" and given.from_origin("code"))
        if not is_about_values or not given.origins:
            return True
        if sign.error and sign.error.thrower == "library":
            return False
        for form in FORMS:
            if self._cures(other := self._trying(self._in_form(free, form))):
                return form == PLAIN_TEXT and self._trips_on_ordinary_text(other)
        return True

    def _in_form(self, free: Sequence[str], form: str) -> Input:
        changed = self._input
        for pointer in free:
            value = pointers.get(changed.value, pointer)
            if type(value) in (str, int, float) and pointer != "/path":
                changed = changed.putting(pointer, form if isinstance(value, str) else 1, "guess")
        return changed

    def _trips_on_ordinary_text(self, cured: Call) -> bool:
        """Where a plain word works, the field takes free text, and users' text has brackets and percent signs."""
        error, given = self._sign.error, self._input
        changed = [
            (origin, pointers.get(given.value, pointer))
            for pointer, origin in given.origins.items()
            if pointers.get(given.value, pointer) != pointers.get(cured.input.value, pointer)
        ]
        has_odd_text = any(
            origin == "schema" and isinstance(value, str) and value.startswith(f"{PLAIN_TEXT} ")
            for origin, value in changed
        )
        is_about_text = bool(error and error.error_class in ("SyntaxError", "URIError") and error.fate == "escaped")
        return has_odd_text and is_about_text and cured.answer.outcome == "answered"

    def _shows_in_turn(self) -> bool:
        """A tool may count on the turn that a direct call lacks."""
        if self._input.kind != "tool" or self._input.way != "direct" or self._sign.kind == "half":
            return True
        other = self._trying(self._input.but(way="turn"))
        return self._recurs(other) or other.answer.outcome not in ("answered", "waits")
