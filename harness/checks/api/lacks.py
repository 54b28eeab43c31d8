"""Which of a plugin's uses tell of something that the host has dropped, and which failures follow from one."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import TypeVar

import msgspec

from harness.checks.api.records import former_names, replacement_of, way_out
from harness.checks.result import Result, cause_of, check, failed
from harness.evidence.api import SESSION, Api, Lack, Name, Use
from harness.evidence.instruments import Half

Judged = TypeVar("Judged", bound=Result)
MOST_SHOWN_WITH_CODE = 12
LONGEST_CODE = 110
NO_COMPONENT = "React error #130"
# V8 quotes the expression only in the first form. In the second, the line of code follows the message.
MISUSED_MEMBER = re.compile(
    r"([\w$]+)\.([\w$]+) is not (?:a function|iterable|async iterable|a constructor)"
    r"|(?s:Cannot read properties of undefined \(reading '([\w$]+)'\).*?)([\w$]+)\.([\w$]+)\.\3\b"
)


def lacks_among(
    uses: Sequence[Use], api: Api, known: Collection[Name], *, used: Collection[Name], probed: Collection[Name]
) -> Iterator[Lack]:
    """`known` are names that other hosts have. The code has `used` names of this one, and `probed` some services."""
    by_name: dict[Name, list[Use]] = {}
    for use in sorted(uses, key=lambda each: (each.file, each.line)):
        by_name.setdefault(use.name, []).append(use)
    for name, own in by_name.items():
        replacement = replacement_of(name, api)
        is_probed, is_adapted = name.parent in probed, bool(replacement and replacement[1] in used)
        # It serves several hosts, and has what this one needs.
        if is_adapted and (is_probed or not name.owner):
            continue
        is_known = name in known or bool(replacement)
        if is_known or _is_missed(name, own, api):
            throws = any(each.is_traced and each.is_plain and "node_modules/" not in each.file for each in own)
            is_certain = is_known and bool(name.owner) and throws and not (is_probed or is_adapted)
            yield Lack(name, way_out(name, api), tuple(own), is_certain)


def _is_missed(name: Name, uses: Sequence[Use], api: Api) -> bool:
    """For a name that no host is known to have had. A service, an event or a slot may be another plugin's."""
    if any(each.is_tested for each in uses):
        return False
    if name.kind == "member":
        # Only a running host tells the private members, and a service that is not declared may make its own up.
        is_whole = name.parent in api.declared and name.parent in api.found
        return is_whole and any(each.is_traced and each.is_needed for each in uses)
    return name.kind in ("export", "module")


def account(lack: Lack) -> list[str]:
    """What is missing, the way out, and every use."""
    uses = list({each.place: each for each in reversed(lack.uses)}.values())[::-1]
    shown, rest = uses[:MOST_SHOWN_WITH_CODE], uses[MOST_SHOWN_WITH_CODE:]
    lines = [f"  {each.place}  {each.code[:LONGEST_CODE]}".rstrip() for each in shown]
    whose = "this host's page" if lack.name.half == "page" else "this host"
    # With no use in the code, only a variable's name speaks for it.
    whose = whose.capitalize() if uses else f"If that is the host's `{lack.name.label.partition('.')[0]}`, {whose}"
    more = [f"  {', '.join(each.place for each in rest)}"] * bool(rest)
    return [f"{whose} has no {lack.name}. {lack.way_out}", *lines, *more]


@check("install.api")
def always_throws(lack: Lack) -> Result:
    heading = f"the plugin uses {lack.name}, which this host lacks. No run got there, and nothing guards it"
    place = next(each.place for each in lack.uses if each.is_plain)
    return failed("\n".join([heading, *account(lack)]), "plugin").at(place).about(str(lack.name))


def shown_by(result: Result, lacks: Sequence[Lack]) -> Iterator[Lack]:
    """Those of which this failure is the consequence."""
    for lack in lacks if result.verdict == "fail" else ():
        name = lack.name
        is_named = re.search(rf"(?<![\w$/-]){re.escape(name.name)}(?![\w$/-])", result.message)
        if name.kind == "source kind":
            replacement = replacement_of(name, None)
            is_shown = bool(replacement and replacement[0].says in result.message)
        elif name.kind == "member":
            is_there = any(each.place == result.source for each in lack.uses) and "TypeError" in result.message
            is_shown = bool(is_named and is_there) or name in _misused(result.message, (name.half,))
        else:
            # React does not name the component that it was not given.
            is_shown = bool(is_named) or (
                (name.half, name.kind) == ("page", "export") and NO_COMPONENT in result.message
            )
        if is_shown:
            yield lack


def explained(result: Judged, lacks: Sequence[Lack] = ()) -> Judged:
    """A failure with what the host lacks. A TypeError about a former member needs no use to be found in the code."""
    shown = {lack.name: lack for lack in shown_by(result, lacks)}
    for name in _misused(result.message, ("host", "page")) if result.verdict == "fail" else ():
        if name in former_names() and all(name.label != other.label for other in shown):
            shown[name] = Lack(name, way_out(name, None))
    lines = [line for each in map(account, shown.values()) if each[0] not in result.message for line in each]
    message = "\n".join([result.message, *lines])
    return msgspec.structs.replace(result, message=message, cause=cause_of(result)) if lines else result


def _misused(message: str, halves: Sequence[Half]) -> list[Name]:
    """The members that a TypeError is about, if its variables have the names of their services."""
    pairs = ((found[1] or found[4], found[2] or found[5]) for found in MISUSED_MEMBER.finditer(message))
    return [
        Name(half, "member", member, SESSION if owner == "session" else owner)
        for owner, member in pairs
        for half in halves
    ]
