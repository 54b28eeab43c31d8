"""What is wrong with a plugin's part of the page, whatever its author meant? It is judged on the record alone."""

import difflib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.checks import judge
from harness.checks.expected import LEAST_CONTRAST
from harness.checks.page import shows
from harness.checks.result import Result, check, failed, passed
from harness.evidence.guard import allowing
from harness.evidence.screen import USUAL_WIDTH, Habits, Moment, Visit
from harness.evidence.slots import Slots, UnmetWish

MOST_LINES = 5
# Text may be dimmed on purpose, as that of a section which is switched off.
LEAST_DIMMED_CONTRAST = 1.25
NO_NUMBER = ("NaN", "Invalid Date")


class Fault(NamedTuple):
    """`reason` is what to say of the entry."""

    entry: str
    result: Result
    reason: str


def faults(visit: Visit, wording: judge.Wording) -> list[Fault]:
    """One for each cause. An error may leave a blank or a missing value behind, so it stands alone for its entry.

    In another `world`, the plugin may mean anything but an error.
    """
    errors = [fault for uses in range(len(visit.uses) + 1) for fault in _errors(visit, uses)]
    signs = [*_lost(visit)] if visit.world else [*_blank(visit), *_covers(visit), *_lost(visit)]
    for uses in () if visit.world else range(len(visit.uses) + 1):
        signs += [*_missing_values(visit, uses, wording), *_faint(visit, uses)]
    explained = {fault.entry for fault in errors}
    found: dict[object, Fault] = {}
    for fault in (*errors, *(each for each in signs if each.entry not in explained or each.result.id == "page.action")):
        found.setdefault((fault.entry, fault.result.cause), fault)
    return list(found.values())


def standing(entry: str, visits: Sequence[Visit]) -> judge.Standing:
    """Of an entry that has shown no fault."""
    shown = [visit for visit in visits if entry in visit.drawn]
    arrivals = [visit.arrival for visit in visits if visit.subject == entry and entry]
    if stops := [stop for arrival in arrivals for stop in arrival.stops if not shown]:
        return judge.Standing("partly", f"it drew nothing, and the guard stopped {stops[0].what}", allowing(stops))
    if not shown:
        refusals = (f": {each.outcome}" for arrival in arrivals for each in arrival.requests if each.status >= 400)
        return judge.Standing("partly", f"it was mounted, and drew nothing{next(refusals, '')}")
    languages = " and ".join(dict.fromkeys(visit.language for visit in shown))
    count = len({use.key for visit in shown for use in visit.uses if use.control.entry == entry and use.key})
    used = f"; {count} control{'s' * (count != 1)} used" * bool(count)
    return judge.Standing("ok", f"shown in {languages}, light and dark{used}")


def _moment(visit: Visit, uses: int) -> Moment:
    return visit.uses[uses - 1] if uses else visit.arrival


def _has_guessed(visit: Visit, uses: int) -> bool:
    return any(use.origin == "guess" for use in visit.uses[:uses])


def _fault(entry: str, message: str, check: str, moment: Moment, theme: str = "") -> Fault:
    picture = moment.pictures.get(theme) or next(iter(moment.pictures.values()), "")
    result = failed(message, "plugin").named(check).showing("contained").about(f"slot {entry}")
    return Fault(entry, result.saying(picture and f"picture: {picture}"), message.partition("\n")[0])


def _errors(visit: Visit, uses: int) -> Iterator[Fault]:
    moment = _moment(visit, uses)
    acted_on = visit.uses[uses - 1].control.entry if uses else visit.subject
    shown, after_guess = [each.text for each in moment.texts], _has_guessed(visit, uses)
    for error in (each for each in moment.errors if each.owner == visit.plugin):
        if judge.is_page_fault(error, moment.stops, after_guess=after_guess, shown=shown):
            what = {"crash": "crashed", "caught": "shows an error of its own code"}.get(error.kind, "threw")
            message = f"the plugin {what} {visit.where(uses)}\n{error.account}"
            entry, result, _ = _fault(error.entry or acted_on, message, "page.errors", moment)
            yield Fault(entry, result.raised(error.thrown) if error.thrown else result, error.summary)


def _blank(visit: Visit) -> Iterator[Fault]:
    arrival = visit.arrival
    refused = [each for each in arrival.requests if each.status >= 400]
    broken = [each for each in refused if judge.is_request_fault(each, arrival.stops)]
    # With no key or service, some plugins have nothing to show.
    if visit.is_blank and (any(not each.is_from_script for each in broken) or not (refused or arrival.stops)):
        causes = [*(each.outcome for each in broken), *(each.account for each in arrival.errors if not each.request)]
        lines = [f"the plugin draws nothing {visit.where()}: it is blank", *causes[:3]]
        yield _fault(visit.subject, "\n".join(lines), "page.blank", arrival)


def covering(visit: Visit) -> dict[str, str]:
    """For each entry that lies over controls of the host, the words for that."""
    found: dict[str, str] = {}
    for cover in visit.covered:
        controls = [repr(each.control) for each in visit.covered if each.entry == cover.entry and each.control]
        by = f"{cover.by!r}" if cover.by else "element" if cover.is_visible else "invisible element"
        named = ", ".join(controls[:MOST_LINES]) or "controls"
        found.setdefault(cover.entry, f"the plugin's {by} covers the host's {named} {visit.where()}")
    return found


def _covers(visit: Visit) -> Iterator[Fault]:
    for entry in blocking(visit):
        yield _fault(entry, covering(visit)[entry], "page.covers", visit.arrival)


def blocking(visit: Visit) -> list[str]:
    """The entries that cover the host's controls on an ordinary arrival, and that a user cannot move."""
    is_ordinary = visit.width == USUAL_WIDTH and not visit.follows_use
    return list(dict.fromkeys(cover.entry for cover in visit.covered if is_ordinary and not cover.is_movable))


def _lost(visit: Visit) -> Iterator[Fault]:
    if visit.lost:
        entry = visit.uses[-1].control.entry if visit.uses else visit.subject
        yield _fault(entry, f"{visit.lost}, {visit.where(len(visit.uses))}", "page.action", Moment())


def _missing_values(visit: Visit, uses: int, wording: judge.Wording) -> Iterator[Fault]:
    moment = _moment(visit, uses)
    # A message may quote an error, which names the value that was missing.
    quoted = [error.thrown.message for error in moment.errors if error.thrown and error.thrown.message]
    for text in (each for each in moment.texts if not any(message in each.text for message in quoted)):
        found = judge.missing_value(text.text, wording, only_objects=text.is_code)
        if found and not (found[0] in NO_NUMBER and _has_guessed(visit, uses)):
            message = f"the plugin shows `{found[0]}` {visit.where(uses)}: {found[1]!r}"
            yield _fault(text.entry, message, "page.text", moment)


def _faint(visit: Visit, uses: int) -> Iterator[Fault]:
    moment = _moment(visit, uses)
    for faint in (each for each in moment.faint if not each.is_greyed_out):
        if faint.contrast < (LEAST_CONTRAST if faint.opacity == 1 else LEAST_DIMMED_CONTRAST):
            remedy = "Take colours from the host's design tokens" if faint.opacity == 1 else "Raise its opacity"
            message = (
                f"{faint.text[:60]!r} is unreadable in the {faint.theme} theme {visit.where(uses)}: it has a contrast "
                f"of {faint.contrast:.1f} to 1. {remedy}."
            )
            yield _fault(faint.entry, message, "page.legible", moment, faint.theme)


@check("page.slots")
def slot_exists(wish: UnmetWish, slots: Slots) -> Result:
    """A plugin may wait for another plugin's slot, or for one of an older host beside the one that replaced it."""
    used = {entry.slot for entry in slots.entries if entry.owner == wish.owner}
    misspelt = [name for name in difflib.get_close_matches(wish.slot, slots.declared, 1, 0.9) if name not in used]
    is_hosts = _family(wish.slot) in map(_family, slots.declared)
    if wish.is_known or not (misspelt or (is_hosts and _family(wish.slot) not in map(_family, used))):
        return passed(f"the page has no slot {wish.slot} now")
    similar = ", ".join(difflib.get_close_matches(wish.slot, slots.declared, 3, 0.6))
    lines = [f"the page has no slot {wish.slot}, so what the plugin puts there never shows", wish.place]
    return failed("\n".join(filter(None, [*lines, similar and f"Similar: {similar}"])), "plugin")


def _family(slot: str) -> str:
    """A plugin's settings have moved from the Settings dialog to the Plugins panel."""
    return slot.split(".")[0].replace("plugins", "settings")


@check("page.habits")
def habits_hold(habits: Habits) -> Result:
    """A plugin may make Enter break the line, for those who send with another key."""
    if habits.typed.split() != habits.keys.split():
        return failed(f"typing {habits.keys!r} into the composer leaves {habits.typed!r} there")
    if not habits.commands.visible:
        errors = habits.commands.errors[-MOST_LINES:]
        result = failed(
            "\n".join(["the slash menu lists no command, not even the host's", *(each.account for each in errors)])
        )
        # Whatever else meets the same error follows from this.
        return result.caused_by(next((each.thrown.message for each in errors if each.thrown), ""))
    if habits.enter == "nothing":
        return failed("Enter in the composer does not send the message")
    if not habits.reply.visible:
        return shows(habits.reply)
    for theme, contrast in habits.contrasts.items():
        if contrast and contrast < LEAST_CONTRAST:
            return failed(f"the model's reply is unreadable in the {theme} theme: its contrast is {contrast:.1f} to 1")
    if not habits.escape_closes:
        return failed("Escape does not close the Settings dialog")
    return passed(
        "the composer takes keys, lists commands and sends, the reply can be read in both themes, and Settings opens"
    )
