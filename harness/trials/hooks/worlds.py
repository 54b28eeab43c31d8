"""Cause the occasions again in other worlds: while the plugin's online services fail, and with its features on."""

import contextlib
import time
from collections.abc import Collection, Iterable

from harness.drivers.exercise.outages import ANSWERS
from harness.drivers.host import observer
from harness.drivers.host.presets import main_preset
from harness.evidence.calls import in_words
from harness.steps import features, swallowed
from harness.steps.context import Context, Stopped
from harness.steps.step import TrialStep
from harness.system.errors import Halt
from harness.system.waiting import until
from harness.trials.hooks.dead import DeadListeners
from harness.trials.hooks.occasion import Occasion
from harness.trials.hooks.occasions import CAUSES, Name

MOST_ONLINE_OCCASIONS = 3
# For work that a listener has begun and not waited for.
LINGER_SECONDS = 1
# A plugin may try a service again with growing pauses, which is sound and slow.
MOST_SECONDS = 20


class Online:
    """The occasions at which a line of the plugin first asked an online service. None stands for any turn."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._mark = context.rig.guard.mark()
        self._first_at: dict[str, Name | None] = {}

    def note(self, name: Name | None) -> None:
        """What it has asked for since the last call belongs to this occasion."""
        guard, plugin = self._context.rig.guard, self._context.plugin_name
        for attempt in guard.since(self._mark):
            if attempt.lacks_its_service and attempt.plugin in (plugin, "") and not attempt.through:
                self._first_at.setdefault(attempt.place or attempt.url, name)
        self._mark = guard.mark()

    def __bool__(self) -> bool:
        return bool(self._first_at)

    @property
    def occasions(self) -> list[Name]:
        return list(dict.fromkeys(filter(None, self._first_at.values())))[:MOST_ONLINE_OCCASIONS]


class FailServices(TrialStep):
    """Let its online services fail in each way, at the occasions at which it asks them. `anew`: at its start too."""

    verb = "fail_services"
    occasions: list[Name]
    anew: bool = False

    async def take(self, context: Context) -> None:
        if not context.is_control:
            await _fail_services(context, self.occasions, anew=self.anew)


class WithFeatures(TrialStep):
    """Switch on what is off by default, and cause these occasions again."""

    verb = "with_features"
    occasions: list[Name]
    skip: Collection[str] = ()

    async def take(self, context: Context) -> None:
        if context.is_control:
            return
        mark = context.rig.guard.mark()
        async with features.all_switched_on(context, self.skip) as world:
            if not world:
                return
            starts_online = any(each.lacks_its_service for each in context.rig.guard.since(mark))
            online = Online(context)
            has_listeners = bool(await observer.callbacks(context.rig, context.plugin_name or ""))
            await _cause(context, self.occasions * has_listeners, world, online)
            await DeadListeners().take(context)
            if online or starts_online:
                await _fail_services(context, online.occasions, anew=starts_online, settings=world)


async def _fail_services(context: Context, occasions: list[Name], *, anew: bool, settings: str = "") -> None:
    rig, deadline = context.rig, time.monotonic() + MOST_SECONDS
    rows = await features.rows_of(context) if anew else []
    for condition, answer in ANSWERS.items():
        if time.monotonic() < deadline:
            world = ", ".join(filter(None, [in_words(condition), settings]))
            async with rig.guard.answering(answer):
                for row in rows:
                    await observer.ask(rig, "configure", str, row=row.row, config=row.config, anew=True)
                await _cause(context, occasions, world, Online(context))
    for row in rows:
        await features.put_back(context, row, anew=True)


async def _cause(context: Context, occasions: Iterable[Name], world: str, online: Online) -> None:
    """In a new session, as much is done only in a session's first turn."""
    rig = context.rig
    try:
        for name in (None, *occasions):
            if not name or context.track.session.unfinished:
                context.go_to(await rig.session(await main_preset(rig)))
            occasion = Occasion(context, name or "a first turn", world)
            with contextlib.suppress(Stopped):
                await (CAUSES[name](occasion) if name else occasion.turn("Hello."))
            online.note(name)
        await until(lambda: observer.is_idle(rig, LINGER_SECONDS), LINGER_SECONDS)
    except Halt:
        if not rig.running:
            context.note(f"the host ended {world}")
        raise
    context.broke_off = True
    swallowed.record_faults_of_world(context, world, "hooks")
