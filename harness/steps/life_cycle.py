"""Start and stop the host as `check` does, and look at what is left behind."""

import time

from harness.checks import isolation, uninstall
from harness.checks.plugin import boot as plugin_boot
from harness.drivers.host import observer
from harness.drivers.host.presets import LINGER_SECONDS
from harness.steps.context import Context, Written
from harness.steps.host import LATE_SECONDS
from harness.steps.step import TrialStep
from harness.system.errors import Halt
from harness.system.waiting import until

# How long after a turn we watch for a crash, unless the host falls idle sooner.
AFTERMATH_SECONDS = 2


class Start(TrialStep):
    """Start the host. Every row must start that does so without the plugin, and all of the plugin's own."""

    verb = "start"
    needs = "nothing"
    start: None = None

    async def take(self, context: Context) -> None:
        before = await context.baseline()
        if not context.rig.started:
            await context.rig.start()
            await self._first_start(context)
        elif context.plugin and not context.plugin_name:
            await _start_as(context, "uninstall.rows", "after the removal")
            context.expect(uninstall.no_row_left(await context.rig.rows(), before.dead_rows))
        else:
            await _start_as(context, "resume.boot", "on its second start")
            await self._second_start(context)

    def authored(self, *, is_last: bool) -> list[Written] | None:
        return None if is_last else ["restart"]

    async def _first_start(self, context: Context) -> None:
        rig, before = context.rig, await context.baseline()
        rows, parts = await rig.rows(), await observer.parts(rig)
        started = plugin_boot.rows_started(rows, parts, await context.composition(), before)
        started = started or plugin_boot.naming_rivals(started, await observer.inventory(rig) or [])
        if started.symptom == "contained":
            context.unwatched_rows.update(context.record(started).signs)
        else:
            context.expect(started)

    async def _second_start(self, context: Context) -> None:
        rig, earlier = context.rig, context.rig.tools_at_stop
        parts = [each for each in await observer.parts(rig) if each.row not in context.unwatched_rows]
        started = plugin_boot.rows_started(
            await rig.rows(), parts, await context.composition(), await context.baseline()
        )
        context.expect(started.named("resume.boot"))

        async def tools_are_back() -> bool:
            now = await observer.registry(rig)
            return not (now and earlier) or set(now.visible) >= set(earlier.visible)

        await until(tools_are_back, LATE_SECONDS)


async def _start_as(context: Context, check: str, when: str) -> None:
    if context.rig.running:
        await context.end_host()
    try:
        await context.rig.start()
    except Halt as halt:
        raise Halt(check, f"{when}, {halt}", symptom=halt.symptom) from None


class Stop(TrialStep):
    """Stop the host as a user would, once a crash that the last turn causes has had time to show."""

    verb = "stop"
    restarts = True
    needs = "nothing"
    stop: None = None

    async def take(self, context: Context) -> None:
        rig = context.rig
        last_turn = max((turn.ended for track in context.tracks.values() for turn in track.turns), default=0)

        async def is_over() -> bool:
            try:
                return not rig.running or (rig.observed and await observer.is_idle(rig, AFTERMATH_SECONDS))
            except Halt:
                # A crash is reported after the step.
                if rig.running:
                    raise
                return True

        await until(is_over, last_turn + AFTERMATH_SECONDS - time.time())
        if rig.running:
            rig.tools_at_stop = await observer.registry(rig)
            await context.end_host(linger=LINGER_SECONDS)

    def authored(self, *, is_last: bool) -> list[Written] | None:
        """The `restart` that stands for the next start stops it."""
        return None if is_last else []

    @property
    def alters_host(self) -> bool:
        return True


class Leftovers(TrialStep):
    """Nothing was written outside DSH_HOME, and no process outlived a `stop`."""

    verb = "leftovers"
    needs = "nothing"
    only_looks = True
    leftovers: None = None

    async def take(self, context: Context) -> None:
        before = await context.baseline()
        now = set(context.rig.home.user_files())
        if meant := isolation.may_be_meant(now - context.examiner.home_files_before if context.examiner else ()):
            context.note(f"made-up calls wrote to the user's home, which may be meant: ~/{meant[0]}")
        context.record(isolation.kept_to_dsh_home(context.rig.home.user_files(), [*before.home_files, *meant]))
        context.record(isolation.left_no_process(context.rig.survivors, without_plugin=before.leaves_processes))
