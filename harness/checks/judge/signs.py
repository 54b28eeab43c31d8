"""The signs of a fault that one call shows. Whether one is a fault is ruled later."""

import contextlib
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from harness.checks.authored import is_authored
from harness.checks.judge.errors import describe, nature_of
from harness.evidence.calls import Answer, Call, as_json
from harness.evidence.contribution import Thrown

# What JavaScript makes of a value that is missing, or is no text, when it is put into a text.
NOT_TEXT = r"\[object (?:Object|Promise|Map|Set|Undefined)\]"
NO_VALUE = r"(?<![A-Za-z])undefined(?![A-Za-z]{3})"
NO_NUMBER = r"(?<![A-Za-z0-9+/])NaN(?![A-Za-z0-9+/]{3})|Invalid Date"
LONGEST_TEXT = 300
ENDS_THE_HOST = "it ends the whole host"
HALF_SURROGATE = (
    "its answer holds half of a surrogate pair, as when `slice` cuts an emoji in two. A provider such as DeepSeek then "
    "refuses every later request of the session. Cut `[...text]`, or call `toWellFormed()`"
)

Wording = Callable[[], str]
"""Gives the texts that the plugin's author wrote: the strings in its code, and the shipped files that it has read."""

Kind = Literal["mistake", "value", "lack", "shown", "number", "invalid", "unusable", "half", "hung", "froze", "crashed"]
CHECKS: dict[Kind, str] = {
    **dict.fromkeys(("mistake", "value", "lack"), "exercise.throws"),
    **dict.fromkeys(("shown", "number"), "exercise.shown"),
    **dict.fromkeys(("invalid", "half"), "exercise.output"),
    **dict.fromkeys(("hung", "froze"), "exercise.ends"),
    "unusable": "exercise.usable",
    "crashed": "turn.host_alive",
}


@dataclass(frozen=True)
class Sign:
    """`word` is the missing value that an answer shows."""

    kind: Kind
    account: str
    error: Thrown | None = None
    word: str = ""

    @property
    def check(self) -> str:
        return CHECKS[self.kind]

    @property
    def key(self) -> tuple[str, ...]:
        """Equal when the very same thing happens again."""
        return (self.error.site, self.error.error) if self.error else (self.kind, self.word)


def signs_of(call: Call, wording: Wording) -> list[Sign]:
    """An error explains whatever else is wrong with the answer, so it stands alone."""
    return list(_errors(call)) or list(_in_answer(call, wording))


def _errors(call: Call) -> Iterator[Sign]:
    came_out = {error.site for error in call.errors if error.fate != "caught"}
    for error in call.errors:
        nature = nature_of(error)
        if nature == "refusal" or (nature == "lack" and error.fate != "escaped"):
            continue
        if error.fate != "caught":
            yield Sign(nature, describe(error) + f"\n{ENDS_THE_HOST}" * (call.answer.outcome == "crashed"), error)
        elif error.site not in came_out and error.message in call.answer.whole:
            yield Sign(nature, f"its answer passes on an error of its own code: {describe(error)}", error)


def _in_answer(call: Call, wording: Wording) -> Iterator[Sign]:
    answer = call.answer
    text = cut(answer.text)
    match answer.outcome:
        case "hung" | "froze":
            yield Sign(answer.outcome, answer.text)
        case "crashed":
            yield Sign("crashed", f"{ENDS_THE_HOST}\n{answer.text}")
        case "invalid":
            yield Sign("invalid", text + f"\nit returned: {cut(as_json(answer.value))}" * (answer.value is not None))
        case "unusable":
            yield Sign("unusable", f"it is listed, and cannot be used: {text}")
        case _ if answer.has_half_surrogate:
            yield Sign("half", f"{HALF_SURROGATE}: {text}")
        # A refusal may well name the value that is missing, or quote what it could not use.
        case "answered" | "refused":
            is_refusal = answer.outcome == "refused" or refuses(answer)
            if found := missing_value(answer.text, wording, only_objects=is_refusal):
                word, excerpt = found
                kind: Kind = "number" if re.fullmatch(NO_NUMBER, word) else "shown"
                yield Sign(kind, f"its answer shows {word}: {excerpt}", word=word)


def missing_value(text: str, wording: Wording, *, only_objects: bool = False) -> tuple[str, str] | None:
    """The first word that a missing value has left in a text, and what is around it. The author's own do not count."""
    for found in re.finditer(NOT_TEXT if only_objects else f"{NOT_TEXT}|{NO_VALUE}|{NO_NUMBER}", text):
        if not is_authored(found, wording()):
            before = text[: found.start()].rpartition("\n")[2][-80:]
            return found[0], before + found[0] + text[found.end() :].partition("\n")[0][:80]
    return None


def refuses(answer: Answer) -> bool:
    """Whether its data, or its text as JSON, has one of the usual forms of a refusal, such as {ok: false}."""
    value = answer.value
    if not isinstance(value, dict) and answer.text.startswith("{"):
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(answer.text)
    if not isinstance(value, dict):
        return False
    flags = [value[key] for key in ("ok", "success") if isinstance(value.get(key), bool)]
    return not flags[0] if flags else bool(value.get("error") or value.get("isError") or value.get("status") == "error")


def cut(text: str, longest: int = LONGEST_TEXT) -> str:
    return text if len(text) <= longest else f"{text[:longest]}…"
