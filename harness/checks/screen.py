"""What is wrong with a plugin's part of the page, whatever its author meant?"""

import difflib
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from harness.checks.authored import is_authored
from harness.checks.expected import LEAST_CONTRAST
from harness.checks.page import shows
from harness.checks.result import Result, check, failed, passed
from harness.evidence.screen import Habits, Slots, UnmetWish, Visit

JUNK = re.compile(r"\[object [A-Z]\w*\]|(?<![A-Za-z_])(undefined(?![A-Za-z_]{3})|NaN(?![A-Za-z_]{3})|Invalid Date)")
MOST_LINES = 5


class Fault(NamedTuple):
    """`entry` is empty for what the plugin adds outside the slots. Faults with one `cause` are one finding."""

    entry: str
    result: Result
    reason: str
    cause: str
    theme: str = ""


def faults(visit: Visit, owners: Sequence[str], code: str, reported: Collection[str] = ()) -> list[Fault]:
    """One for each entry that is not `reported` yet. An error may leave a blank or junk behind, so it comes first."""
    found: dict[str, Fault] = {}
    for fault in (*_errors(visit, owners), *_blank(visit), *_covers(visit), *_junk(visit, code), *_faint(visit)):
        found.setdefault(fault.entry, fault)
    return [fault for entry, fault in found.items() if entry not in reported]


def standing(entry: str, visits: Sequence[Visit]) -> tuple[str, str]:
    """The state of an entry that has shown no fault, and the reason."""
    shown = [visit for visit in visits if entry in visit.drawn]
    if not shown:
        return "partly", "it was mounted, and drew nothing"
    own = [visit for visit in shown if visit.subject == entry or any(entry == used for used, _ in visit.actions)]
    if refusal := next((refusal for visit in own for refusal in visit.refusals), None):
        return "partly", refusal
    if spared := [repr(control.label) for visit in shown for control in visit.spared if control.entry == entry]:
        return "partly", f"{', '.join(spared)} was not clicked, as it may end the host"
    languages = " and ".join(dict.fromkeys(visit.language for visit in shown))
    count = sum(entry == used for visit in shown for used, _ in visit.actions)
    return "ok", f"shown in {languages}, light and dark" + f"; {count} control{'s' * (count != 1)} used" * bool(count)


def _fault(entry: str, message: str, *, check: str) -> Fault:
    return Fault(entry, failed(message, "plugin").named(check), message.partition("\n")[0], f"{check} {entry}")


def _errors(visit: Visit, owners: Sequence[str]) -> Iterator[Fault]:
    acted_on = visit.actions[-1][0] if visit.actions else visit.subject
    for error in visit.errors:
        if error.owner in owners and error.is_programming_error:
            what = "crashed" if error.kind == "crash" else "threw"
            fault = _fault(
                error.entry or acted_on, f"the plugin {what} {visit.where}\n{error.account}", check="page.errors"
            )
            yield fault._replace(result=fault.result.at(error.source), reason=error.summary, cause=error.cause)


def _blank(visit: Visit) -> Iterator[Fault]:
    # With no key or service, some plugins have nothing to show.
    if visit.is_blank and not visit.refusals:
        lines = [f"the plugin draws nothing {visit.where}: it is blank", *(error.account for error in visit.errors[:3])]
        yield _fault(visit.subject, "\n".join(lines), check="page.blank")


def _covers(visit: Visit) -> Iterator[Fault]:
    for cover in visit.covered:
        controls = [repr(each.control) for each in visit.covered if each.entry == cover.entry and each.control]
        by = f"{cover.by!r}" if cover.by else "element"
        named = ", ".join(controls[:MOST_LINES]) or "controls"
        yield _fault(cover.entry, f"the plugin's {by} covers the host's {named} {visit.where}", check="page.covers")


def _junk(visit: Visit, code: str) -> Iterator[Fault]:
    for text in visit.texts.values():
        for word in JUNK.finditer(text.text):
            is_quoted = text.is_code and not word[0].startswith("[")
            # Text of ours in a field that expects a number is no fault of the plugin's.
            is_ours = word[0] in ("NaN", "Invalid Date") and any(" in " in action for _, action in visit.actions)
            if not (is_quoted or is_ours or is_authored(word, code)):
                excerpt = text.text[max(0, word.start() - 60) : word.end() + 60]
                yield _fault(text.entry, f"the plugin shows `{word[0]}` {visit.where}: {excerpt!r}", check="page.text")


def _faint(visit: Visit) -> Iterator[Fault]:
    for faint in visit.faint:
        if faint.contrast < LEAST_CONTRAST:
            message = (
                f"{faint.text[:60]!r} is unreadable in the {faint.theme} theme {visit.where}: it has a contrast of "
                f"{faint.contrast:.1f} to 1. Take colours from the host's design tokens."
            )
            yield _fault(faint.entry, message, check="page.legible")._replace(theme=faint.theme)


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
    if habits.enter == "nothing":
        return failed("Enter in the composer does not send the message")
    if not habits.reply.visible:
        return shows(habits.reply)
    for theme, contrast in habits.contrasts.items():
        if contrast and contrast < LEAST_CONTRAST:
            return failed(f"the model's reply is unreadable in the {theme} theme: its contrast is {contrast:.1f} to 1")
    if not habits.escape_closes:
        return failed("Escape does not close the Settings dialog")
    return passed("the composer takes keys and sends, the reply can be read in both themes, and Settings opens")
