"""Visit the screens again in other worlds: while the plugin's online services fail, and with its features on."""

import time
from collections.abc import Collection, Sequence

from harness.drivers.exercise.outages import ANSWERS
from harness.evidence.calls import in_words
from harness.evidence.guard import Outside
from harness.evidence.screen import Moment, Visit
from harness.evidence.slots import screens_of
from harness.steps import features, swallowed
from harness.steps.context import Context
from harness.steps.screens import visits_of
from harness.steps.step import TrialStep
from harness.trials.screens.steps import ListParts, Tour

MOST_ONLINE_SCREENS = 3
# Of the uses before one that went online, so many may be needed to fill its form and to get there.
WAY_THERE = 4
MOST_USES = 60


class FailServices(TrialStep):
    """While its online services fail in each way, do again what made the page ask them."""

    verb = "fail_services_of_page"
    skip: Collection[str] = ()
    seconds: float

    async def take(self, context: Context) -> None:
        if context.is_control:
            return
        guard, deadline, visits = context.rig.guard, time.monotonic() + self.seconds, visits_of(context)
        asked = {each.target for visit in visits for moment in visit.moments for each in _asked_in(moment).values()}
        known = {use.key for visit in visits for use in visit.uses}
        tours = [
            Tour(visit=screen, controls=bool(keys), used=known - keys, most_uses=2 * len(keys), skip=self.skip)
            for screen, keys in online_screens(visits).items()
        ]
        needs_load = not context.open_page
        for condition, answer in ANSWERS.items():
            # The guard has dropped each connection all along.
            if condition != "dropped" and time.monotonic() < deadline:
                async with guard.answering(answer):
                    if not needs_load:
                        mark = guard.mark()
                        await _visit(context, tours, in_words(condition), deadline)
                        # A load takes long, but some ask only then.
                        needs_load = not asked <= {each.target for each in guard.since(mark)}
                    if needs_load:
                        await tours[0].open_anew(context, "zh")
                        await _visit(context, tours, in_words(condition), deadline)
        await context.close_page()


class WithFeatures(TrialStep):
    """Switch on what is off by default, load the page, and use the screens and controls that this brings."""

    verb = "page_with_features"
    skip: Collection[str] = ()
    seconds: float

    async def take(self, context: Context) -> None:
        if context.is_control:
            return
        await context.close_page()
        async with features.all_switched_on(context, self.skip) as world:
            if not world:
                return
            await Tour(visit="start").open_anew(context, "zh")
            await (parts := ListParts()).take(context)
            deadline = time.monotonic() + self.seconds
            for screen in screens_of(parts.entries, "conversation"):
                used = {use.key for visit in visits_of(context) for use in visit.uses}
                tour = Tour(visit=screen, controls=True, used=used, most_uses=MOST_USES, skip=self.skip)
                await _visit(context, [tour], world, deadline)
            await context.close_page()


def online_screens(visits: Sequence[Visit]) -> dict[str, set[str]]:
    """Those on which the page or a route of the plugin asked an online service, with the controls that lead to that."""
    found: dict[str, set[str]] = {}
    told: set[object] = set()
    for visit in visits:
        for uses, moment in enumerate(visit.moments):
            if asked := _asked_in(moment).keys() - told:
                told |= asked
                found.setdefault(visit.screen, set()).update(use.key for use in visit.uses[:uses][-WAY_THERE:])
    return dict(list(found.items())[:MOST_ONLINE_SCREENS])


def _asked_in(moment: Moment) -> dict[object, Outside]:
    """What the host asks counts only if the page had asked the host, as a timer may do so at any time."""
    paths = tuple(sorted({each.path for each in moment.requests if each.is_to_host and each.is_from_script}))
    attempts = [each for each in moment.outside if each.lacks_its_service]
    of_page: dict[object, Outside] = {each.bare_url: each for each in attempts if each.resource in ("fetch", "xhr")}
    return of_page | {(each.place, paths): each for each in attempts if paths and not each.resource}


async def _visit(context: Context, tours: Sequence[Tour], world: str, deadline: float) -> None:
    for tour in (each for each in tours if time.monotonic() < deadline and context.rig.running):
        await tour.model_copy(update={"world": world, "deadline": deadline}).take(context)
    swallowed.record_faults_of_world(context, world, "screens")
