"""What does nothing in the page, with no error to tell of it? An author could have meant each, so none is a failure."""

import difflib
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from harness.checks import judge
from harness.checks.expected import LEAST_CONTRAST
from harness.checks.screen import blocking, covering
from harness.evidence.guard import allowing
from harness.evidence.screen import Control, Miss, Use, Visit
from harness.evidence.slots import Slots

MOST_OF_A_KIND = 5
ALL_ITS_CODE = "its code in the page"
NO_SUCH_ROUTE = (404, 405)


class Remark(NamedTuple):
    """The state of something that the host does not know as a contribution."""

    kind: str
    name: str
    state: Literal["suspect", "partly", "not exercised"]
    reason: str
    config: Sequence[str] = ()


def remarks(visits: Sequence[Visit], is_served: Callable[[str], bool]) -> list[Remark]:
    """`is_served` says whether a route of any plugin takes a path."""
    idle = list(_idle_controls(visits))
    explained = {miss.selector for _, _, use in idle for miss in use.misses}
    kinds = (
        [_about_idle(*each) for each in idle],
        [*_selectors(visits, explained)],
        [*_never_drawn(visits)],
        [*_dropped_errors(visits, {use.control for _, _, use in idle})],
        [*_requests(visits, is_served)],
        [*_covers(visits), *_greyed_out(visits)],
        [*_unfinished(visits)],
    )
    firsts = ({each.name: each for each in reversed(kind)} for kind in kinds)
    return [remark for kind in firsts for remark in [*reversed(kind.values())][:MOST_OF_A_KIND]]


def awaited_services(slots: Slots, *, has_other_parts: bool) -> Iterator[Remark]:
    """A plugin may well wait for a service of another plugin, beside what it does alone."""
    for name in slots.awaited:
        similar = difflib.get_close_matches(name, slots.services, 1, 0.85)
        reason = (
            f"a part of it never starts, as the page has no such service{f'. Similar: {similar[0]}' if similar else ''}"
        )
        yield Remark("page service", name, "suspect" if similar or not has_other_parts else "not exercised", reason)


def unfilled_slots(declared: Sequence[str], code: str, visits: Sequence[Visit]) -> Iterator[Remark]:
    """For a plugin that has asked for no slot. `declared` are those of the page, and `code` is the plugin's for it."""
    called = set(re.findall(r"""\.(?:inject|register)\(\s*(?:\{\s*name:\s*)?["'`]([\w.]+)["'`]""", code))
    if (named := sorted(called.intersection(declared))) and not any(visit.mounted for visit in visits):
        reason = (
            f"it never asks for the slot {named[0]}, although its code can. "
            "If it gets `slots` with ctx.get, that service may not be there yet: name it in `inject`."
        )
        yield Remark("screen", ALL_ITS_CODE, "suspect", reason)


def standing_of_pick(use: Use) -> tuple[Literal["ok", "fail", "partly"], str]:
    """Of an item of the composer's menu. Its fault has its finding from the visit."""
    if faults := [error for error in use.errors if judge.is_page_fault(error, use.stops)]:
        return "fail", faults[0].summary
    return (
        ("ok", "picked from the menu, and threw no error") if use.changes else ("partly", "the menu did not offer it")
    )


def _idle_controls(visits: Sequence[Visit]) -> Iterator[tuple[Visit, int, Use]]:
    """A tab that is open already changes nothing either, so each had a second try if anything changed in between."""
    working = {use.control for visit in visits for use in visit.uses if use.changes}
    for visit in visits:
        for at, use in enumerate(visit.uses):
            is_button = use.gesture == "click" and use.control.role in ("button", "menuitem", "link")
            is_reported = any(judge.is_page_fault(error) for error in use.errors)
            if not is_button or use.control in working or use.was_chosen or use.stops or is_reported:
                continue
            tries = sum(other.key == use.key for other in visit.uses)
            is_last_word = not (visit.shortfall or visit.lost or any(each.changes for each in visit.uses[at:]))
            if tries > 1 or is_last_word or _causes(use):
                yield visit, at, use


def _causes(use: Use) -> list[str]:
    errors = [error for error in use.errors if error.thrown]
    return [*map(_about_miss, use.misses), *(f"{error.kind}: {error.account.partition(': ')[2]}" for error in errors)]


def _about_idle(visit: Visit, at: int, use: Use) -> Remark:
    lines = [f"a click on it changes nothing {visit.where()}", *_causes(use)[:2], use.place]
    reason = "\n".join(dict.fromkeys("\n".join(filter(None, lines)).splitlines()))
    return Remark("control", use.control.name, "suspect", reason)


def _about_miss(miss: Miss) -> str:
    return f"its selector {miss.selector} never matched: nothing in this host's page has {miss.lacking}\n{miss.place}"


def _selectors(visits: Sequence[Visit], explained: set[str]) -> Iterator[Remark]:
    """Those that need the same name have one cause."""
    misses = [miss for visit in visits for moment in visit.moments for miss in moment.misses]
    told = {miss.lacking for miss in misses if miss.selector in explained}
    for miss in (each for each in misses if each.lacking not in told):
        yield Remark("selector", miss.lacking, "suspect", _about_miss(miss))


def _never_drawn(visits: Sequence[Visit]) -> Iterator[Remark]:
    drawn = {entry for visit in visits for entry in visit.drawn}
    for lack in (each for visit in visits[::-1] for each in visit.lacking_props if each.entry not in drawn):
        lines = [
            f"it never draws anything. It reads props that this host does not give it: {', '.join(lack.missed)}",
            f"It is given: {', '.join(sorted(lack.given))}",
        ]
        yield Remark("slot", lack.entry, "suspect", "\n".join(lines))


def _dropped_errors(visits: Sequence[Visit], idle: set[Control]) -> Iterator[Remark]:
    """Code may try something that it expects to fail. What a user has just asked for is seldom that."""
    errors = (error for visit in visits for moment in visit.moments for error in moment.errors)
    told = {error.thrown.place for error in errors if error.thrown and error.kind != "caught"}
    for visit in visits:
        for uses, use in enumerate(visit.uses, 1):
            shown = [each.text for each in use.texts]
            for error in use.errors if not (use.stops or use.control in idle) else ():
                thrown = error.thrown
                is_dropped = error.kind == "caught" and not judge.is_page_fault(error, shown=shown)
                if is_dropped and thrown and thrown.place not in told and judge.nature_of(thrown) == "mistake":
                    told.add(thrown.place)
                    account = f"its code fails {visit.where(uses)}, and drops the error: {judge.describe(thrown)}"
                    yield Remark("control", use.control.name, "suspect", account)


def _requests(visits: Sequence[Visit], is_served: Callable[[str], bool]) -> Iterator[Remark]:
    for visit in visits:
        for uses, moment in enumerate(visit.moments):
            for sent in (each for each in moment.requests if each.is_to_host and each.status >= 400):
                if not sent.is_from_script and judge.is_request_fault(sent, moment.stops) and not visit.is_blank:
                    account = f"its {sent.resource} cannot be loaded {visit.where(uses)}: {sent.outcome}"
                    yield Remark("request", sent.path, "suspect", account)
                elif sent.is_from_script and sent.status in NO_SUCH_ROUTE and not is_served(sent.path):
                    account = (
                        f"the page asks for it {visit.where(uses)}, and no plugin serves that path: {sent.outcome}"
                    )
                    yield Remark("request", sent.path, "suspect", account)
                elif sent.is_from_script and judge.is_request_fault(sent) and _is_left_alone(visit, uses):
                    account = f"the plugin cannot serve what its own page asks for {visit.where(uses)}: {sent.outcome}"
                    yield Remark("request", sent.path, "suspect", account)


def _is_left_alone(visit: Visit, uses: int) -> bool:
    """Whether neither the guard nor a guess of ours has had a part in the visit so far."""
    outside = (each for moment in [*visit.moments][: uses + 1] for each in moment.outside)
    has_guessed = any(use.origin in ("guess", "schema") for use in visit.uses[:uses])
    return not (has_guessed or any(each.may_be_our_doing for each in outside))


def _covers(visits: Sequence[Visit]) -> Iterator[Remark]:
    """A user can see what a click has left open, and close it. What covers at the usual width has its finding."""
    failed = {entry for visit in visits for entry in blocking(visit)}
    for visit in visits:
        for entry, account in covering(visit).items():
            is_seen = any(cover.is_visible for cover in visit.covered if cover.entry == entry)
            if entry not in failed and not (visit.follows_use and is_seen):
                after = ", after its controls were used" * visit.follows_use
                yield Remark("layout", entry or "outside the slots", "suspect", account + after)


def _greyed_out(visits: Sequence[Visit]) -> Iterator[Remark]:
    for visit in visits:
        for uses, moment in enumerate(visit.moments):
            for faint in (each for each in moment.faint if each.is_greyed_out and each.contrast < LEAST_CONTRAST):
                account = (
                    f"{faint.text[:60]!r} has a contrast of {faint.contrast:.1f} to 1 in the {faint.theme} theme "
                    f"{visit.where(uses)}. The host's label-dimmed is too faint for text that is to be read."
                )
                yield Remark("layout", "of its faint texts", "suspect", account)


def _unfinished(visits: Sequence[Visit]) -> Iterator[Remark]:
    """To open another site is all that some controls are for, and no config should allow a place that we typed."""
    told: set[str] = set()
    for visit in visits:
        guesses = {use.value for use in visit.uses if use.origin == "guess"}
        for use in (each for each in visit.uses if each.control.label):
            stops = [each for each in use.stops if each.resource != "document" and each.what not in told]
            if stops := [each for each in stops if not any(guess in each.what for guess in guesses)]:
                told.update(each.what for each in stops)
                yield Remark(
                    "control", use.control.name, "partly", f"the guard stopped {stops[0].what}", allowing(stops)
                )
        for control in visit.spared:
            yield Remark("control", control.name, "partly", "it was not used, as it may end the host")
