"""Judge uses of what a plugin contributes. Only what is wrong whatever its author meant is a fault."""

import difflib
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

import msgspec

from harness.checks.authored import is_authored
from harness.checks.result import Result, check, failed, passed
from harness.checks.thrown import describe
from harness.evidence.contribution import Attempt, Registered, Thrown

# How V8 words a mistake, for a plugin that catches its own errors and passes their message on.
ENGINE_WORDS = re.compile(
    r"Cannot (?:read|set) properties of (?:undefined|null) \((?:reading|setting) '.*?'\)"
    r"|Cannot destructure property '.*?'|Assignment to constant variable|Cannot access '\w+' before initialization"
    r"|Cannot convert undefined or null to object|cannot get property \"\w+\" without inject"
    r"|argument must be of type .*? Received undefined"
    r"|[\w$.()\]]+(?P<phrase> is not (?:a function|iterable|a constructor|defined))\b"
)
NOT_TEXT = r"\[object (?:Object|Promise|Map|Set|Undefined)\]"
# Validators say "expected string, received undefined" on purpose.
NO_VALUE = r"(?<![Rr]eceived )(?<!got )(?<!type )(?<![A-Za-z])undefined(?![A-Za-z])"
NO_NUMBER = r"(?<![A-Za-z0-9+/])NaN(?![A-Za-z0-9+/]{3})|Invalid Date"
# What a built-in function says of a value, and the words by which a tool says that it takes such values.
MAY_BE_OURS = {
    "regular expression": re.compile(r"regex|regular expression|pattern|glob|正则", re.IGNORECASE),
    "Invalid time value": re.compile(
        r'date|time|day|week|month|year|hour|when|since|until|start|due|deadline|"(from|to|end|at)"|日|时|期',
        re.IGNORECASE,
    ),
}
LONGEST_TEXT = 300
SESSIONS = re.compile("session|conversation|chat|history|agent_?id|会话|对话|聊天|历史", re.IGNORECASE)
TIDIES = re.compile("delet|remov|clea[nr]|purg|prun|archiv|manag|删|清|归档|管理", re.IGNORECASE)
# No two events of the host are this much alike.
MISSPELT = 0.92


def in_contribution(fault: Result, what: str) -> Result:
    return msgspec.structs.replace(fault, message=f"{what}: {fault.message}")


def faults(attempts: Sequence[Attempt], wording: str) -> dict[str, Result]:
    """By cause, each with the first input that met it. `wording` is all the text in the plugin's package."""
    found: dict[str, Result] = {}
    for attempt in attempts:
        if fault := _fault(attempt, wording):
            cause, id, account = fault
            place = next((cause for error in attempt.errors if error.place == cause), "")
            found.setdefault(cause, failed(f"{account}\ninput: {attempt.input}", "plugin").named(id).at(place))
    return found


def _fault(attempt: Attempt, wording: str) -> tuple[str, str, str] | None:
    """Its cause, which is the same for the same fault, the check and the account."""
    if error := next((error for error in attempt.errors if _is_fault(error, attempt)), None):
        return error.place or error.error, "exercise.throws", describe(error)
    # What follows from a call that we cut short says nothing about the plugin.
    if attempt.stopped:
        return None
    returned = attempt.returned and f"\nit returned: {attempt.returned}"
    by_outcome = {
        "hung": ("exercise.ends", attempt.text),
        "invalid": ("exercise.output", _cut(attempt.text) + returned),
        "unusable": ("exercise.usable", f"it is listed, and cannot be used: {_cut(attempt.text)}"),
    }
    if attempt.outcome in by_outcome:
        return attempt.outcome, *by_outcome[attempt.outcome]
    if attempt.outcome == "rejected" or "" in attempt.guessed or attempt.is_incomplete:
        return None
    if said := caught_mistake(attempt, wording):
        return said[0], "exercise.throws", f"it caught an error of its own, and answered: {_around(said)}"
    if slip := next(_slips(attempt, wording), None):
        return slip[0], "exercise.shown", f"its answer shows {slip[0]}: {_around(slip)}"
    return None


def caught_mistake(attempt: Attempt, wording: str) -> re.Match[str] | None:
    """The engine's words in an answer, where no error that we saw explains them and the author did not write them."""
    if any(error.nature != "deliberate" for error in attempt.errors):
        return None
    said = ENGINE_WORDS.finditer(attempt.text)
    unwritten = (each for each in said if (each["phrase"] or each[0]) not in wording)
    return next((each for each in unwritten if not _names_a_guess(each[0], attempt)), None)


def _is_fault(error: Thrown, attempt: Attempt) -> bool:
    if error.error.startswith("ReferenceError") and error.nature == "mistake":
        return True
    has_escaped = bool(error.kind)
    if attempt.stopped or (attempt.outcome == "rejected" and not has_escaped):
        return False
    if error.nature == "mistake":
        # A route that survives a request without the fields that it needs has refused it, if clumsily.
        is_clumsy_refusal = attempt.is_incomplete and not has_escaped
        return not (
            is_clumsy_refusal or "" in attempt.guessed or _names_a_guess(f"{error.error} {error.code}", attempt)
        )
    if error.nature == "file":
        return has_escaped and not any(str(value) in error.error for value in attempt.free if value)
    if error.nature == "value" and has_escaped:
        is_own = any(words in error.error and not taken.search(attempt.about) for words, taken in MAY_BE_OURS.items())
        return (is_own and bool(attempt.about)) or (not attempt.free and "JSON" not in error.error)
    return False


def _names_a_guess(text: str, attempt: Attempt) -> bool:
    return any(re.search(rf"\b{re.escape(name)}\b", text) for name in attempt.guessed if name)


def _slips(attempt: Attempt, wording: str) -> Iterator[re.Match[str]]:
    """Our own text is no number, and a refusal may name the value that is missing."""
    patterns = [NOT_TEXT]
    if attempt.outcome == "answered":
        has_text = any(isinstance(value, str) for value in attempt.free)
        patterns += [NO_VALUE] if has_text else [NO_VALUE, NO_NUMBER]
    return _unwritten(attempt.text, "|".join(patterns), wording)


def _unwritten(text: str, pattern: str, wording: str) -> Iterator[re.Match[str]]:
    return (found for found in re.finditer(pattern, text) if not is_authored(found, wording))


@check("exercise.shown")
def reads_well(texts: Iterable[str], what: str, wording: str, blame: str = "unknown") -> Result:
    for text in texts:
        if slip := next(_unwritten(text, f"{NOT_TEXT}|{NO_VALUE}|{NO_NUMBER}", wording), None):
            return failed(f"{what} shows the model {slip[0]}: {_around(slip)}", blame)
    return passed(f"{what} shows the model no missing value")


def may_remove_a_session(used: Registered) -> bool:
    """Whether it takes a session, and speaks of removing."""
    return bool(SESSIONS.search(str(used.schema)) and TIDIES.search(f"{used.name} {used.description}"))


@check("exercise.sessions")
def removes_as_it_says(count: int, what: str, about: str, package: str) -> Result:
    """`about` is what the user is told of `what`, and `package` the plugin's name and description."""
    removed = f"{what} removed {count} stored session{'s' * (count != 1)}"
    if SESSIONS.search(about) or (SESSIONS.search(package) and TIDIES.search(package)):
        return passed(removed)
    return failed(f"{removed}, and neither it nor the package's description speaks of that", "plugin")


def misspelt_events(listened: Collection[str], known: Collection[str], wording: str) -> dict[str, Result]:
    """The host takes a listener for any name. One that knows both spellings, or sends the event itself, means it."""
    found = {}
    for name in listened:
        is_sent = re.search(rf"(emit|parallel|serial|bail|waterfall)\([^\n]{{0,80}}{re.escape(name)}", wording)
        near = [] if name in known or is_sent else difflib.get_close_matches(name, known, 1, MISSPELT)
        if near and near[0] not in listened:
            message = f"the hook {name} can never run: the host has no such event, but it has {near[0]}"
            found[name] = failed(message, "plugin").showing("noise").named("exercise.usable")
    return found


@check("exercise.setting")
def settings_kept(differences: Sequence[str], when: str) -> Result:
    if differences:
        return failed("\n".join([f"a setting is lost {when}", *differences]), "plugin")
    return passed(f"the changed settings hold {when}")


def shortfall(attempts: Sequence[Attempt]) -> str:
    """Why these calls did not show it working, or "" if they did."""
    if stopped := next((reason for attempt in attempts for reason in attempt.stopped), None):
        return stopped
    if any(attempt.outcome == "answered" for attempt in attempts):
        return ""
    # The first call of several is the most sensible one, and 405 only says that we tried another method.
    telling = min(attempts, key=lambda attempt: attempt.text.startswith("405"))
    said = _cut(" ".join(telling.text.split()), 160)
    return said if telling.outcome == "waits" else f"it refused our input: {said}"


def _around(found: re.Match[str]) -> str:
    before = found.string[: found.start()].rpartition("\n")[2][-80:]
    return f"{before}{found[0]}{found.string[found.end() :].partition(chr(10))[0][:80]}"


def _cut(text: str, longest: int = LONGEST_TEXT) -> str:
    return text if len(text) <= longest else f"{text[:longest]}…"
