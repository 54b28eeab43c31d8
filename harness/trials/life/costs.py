"""Measure what the plugin costs. The control is the same home after the plugin's removal, or the cached baseline."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

import msgspec

from harness.checks.judge.signs import cut
from harness.checks.plugin import costs
from harness.drivers.host import observer
from harness.drivers.host.costs import footprint
from harness.drivers.host.history import MANY_SESSIONS
from harness.evidence.holdings import Footprint, Holdings
from harness.report.costs import CostFigure, Measure
from harness.steps.context import Context
from harness.steps.step import TrialStep

LONGEST_EXAMPLE = 100
LOST_CACHE = "A provider's cache of the prompt is lost at each change"


class Footprints:
    """That of the host with the plugin, kept until the one without it is known. Both have `many_sessions`, or none."""

    def __init__(self, *, many_sessions: bool) -> None:
        self.many_sessions = many_sessions
        self.with_plugin: Footprint | None = None


class StartCosts(TrialStep):
    """Measure the host that has just started, with the plugin or after its removal."""

    verb = "start_costs"
    only_looks = True

    footprints: Footprints

    async def take(self, context: Context) -> None:
        kept, measured = self.footprints, await footprint(context.rig, context.plugin_name or "")
        if context.plugin_name:
            kept.with_plugin, measured = measured, None
        if kept.with_plugin:
            _keep(context, self._figures(kept.with_plugin, measured))

    def _figures(self, seen: Footprint, control: Footprint | None) -> Iterator[CostFigure]:
        details = [f"Its apply holds the start up for {seen.boot.held_seconds:.1f} s."] * (
            seen.boot.held_seconds >= 0.1
        )
        details += [f"The home holds {MANY_SESSIONS} sessions."] * self.footprints.many_sessions
        yield CostFigure(
            measure="start_seconds",
            value=round(seen.boot.seconds, 2),
            control=round(control.boot.seconds, 2) if control else None,
            stands_out=costs.starts_slowly(seen, control),
            detail=" ".join(details),
        )
        yield CostFigure(
            measure="start_processor_seconds",
            value=round(seen.boot.processor_seconds, 2),
            control=round(control.boot.processor_seconds, 2) if control else None,
        )
        yield _compared("memory_bytes", seen.memory, control.memory if control else None, costs.NOTICED_BYTES)
        yield _compared("system_handles", seen.handles, control.handles if control else None, costs.NOTICED_HANDLES)


class TurnCosts(TrialStep):
    """Measure what the plugin holds after the session's turns, and what it adds to their requests."""

    verb = "turn_costs"
    only_looks = True

    turn_costs: None = None

    async def take(self, context: Context) -> None:
        track, control = context.track, (await context.baseline()).request
        requests = [turn.native_requests[0] for turn in track.turns if turn.native_requests]
        if control and len(requests) > 1 and track.resumed:
            changed = costs.changed_lines(requests[-2], requests[-1], control)
            _keep(context, [_changes("prompt_lines_changed_by_restart", changed, context)])
        elif control and requests:
            tokens = costs.tokens_in(requests[0]), costs.tokens_in(control)
            changes = (costs.changed_lines(before, after, control) for before, after in pairwise(requests))
            between = _changes("prompt_lines_changed_between_turns", max(changes, key=len, default=[]), context)
            _keep(context, [_compared("request_tokens", *tokens, costs.NOTICED_TOKENS), between])
        if not track.resumed and (
            held := await observer.ask(context.rig, "holdings", Holdings, plugin=context.plugin_name)
        ):
            _keep(context, [_own_handles(held, context.plugin_name)])


def _compared(measure: Measure, value: int, control: int | None, noticed: int) -> CostFigure:
    stands_out = control is not None and value - control >= noticed
    return CostFigure(measure=measure, value=value, control=control, stands_out=stands_out)


def _changes(measure: Measure, lines: list[str], context: Context) -> CostFigure:
    """What changes in every turn does so after a restart too, which is not worth a second line."""
    is_told = any(each.stands_out and each.measure.startswith("prompt_") for each in context.report.costs)
    detail = f"{LOST_CACHE}, such as {cut(lines[0], LONGEST_EXAMPLE)!r}" if lines else ""
    return CostFigure(
        measure=measure, value=len(lines), control=0, stands_out=bool(lines) and not is_told, detail=detail
    )


def _own_handles(held: Holdings, plugin: str | None) -> CostFigure:
    lasting = (each for each in held.handles if each.kind in ("interval", "watcher", "server", "process"))
    origins = Counter(each.origin for each in lasting if each.package == plugin)
    figure = _compared("own_handles", origins.total(), 0, costs.NOTICED_HANDLES)
    return (
        msgspec.structs.replace(figure, detail=f"Most are the {max(origins, key=origins.__getitem__)}")
        if figure.stands_out
        else figure
    )


def _keep(context: Context, figures: Iterable[CostFigure]) -> None:
    """Each takes the place of an earlier one of its measure."""
    place = {"plugin": context.plugin_name or context.package_name or "", "host": context.rig.build.name}
    news = (msgspec.structs.replace(each, **place) for each in figures)
    context.report.costs = list({each.measure: each for each in (*context.report.costs, *news)}.values())
