"""Start, stop and change the host."""

import dataclasses
import time
from dataclasses import dataclass, field

from pydantic import JsonValue

from harness.checks import isolation, uninstall
from harness.checks.plugin import boot as plugin_boot
from harness.drivers.host import observer
from harness.drivers.host.home import Home
from harness.drivers.host.presets import LINGER_SECONDS
from harness.evidence.plugin_host import Registry
from harness.steps.context import Context
from harness.steps.step import Step
from harness.system.errors import Halt
from harness.system.redaction import keep_secrets_in
from harness.system.waiting import until

# How long after a turn we watch for a crash, unless the host falls idle sooner.
AFTERMATH_SECONDS = 2
# Some tools and presets arrive after the ready line, such as those of an MCP server or a bridge.
LATE_SECONDS = 10


@dataclass
class Stops:
    """What `stop` steps saw."""

    survivors: list[str] = field(default_factory=list)
    tools: Registry | None = None


class Start(Step):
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

    async def _first_start(self, context: Context) -> None:
        rig, before = context.rig, await context.baseline()
        rows, parts = await rig.rows(), await observer.parts(rig)
        for part in parts:
            if part.waits_for and part not in before.parts:
                context.note(f"a part of row {part.row} has not run: it waits for {', '.join(part.waits_for)}")
        started = plugin_boot.rows_started(rows, parts, await context.composition(), before)
        context.expect(started or plugin_boot.naming_rivals(started, await observer.inventory(rig) or []))

    async def _second_start(self, context: Context) -> None:
        rig, earlier = context.rig, context.state(Stops).tools
        rows, parts = await rig.rows(), await observer.parts(rig)
        started = plugin_boot.rows_started(rows, parts, await context.composition(), await context.baseline())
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


class Stop(Step):
    """Stop the host as a user would, once a crash that the last turn causes has had time to show."""

    verb = "stop"
    restarts = True
    needs = "nothing"
    stop: None = None

    async def take(self, context: Context) -> None:
        rig, stops = context.rig, context.state(Stops)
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
        context.state(HomeFiles).end_calls(rig.home)
        if rig.running:
            stops.tools = await observer.registry(rig)
            await context.end_host(linger=LINGER_SECONDS)
            stops.survivors += rig.host.process.survivors

    @property
    def alters_host(self) -> bool:
        return True


@dataclass
class HomeFiles:
    """Those in the user's home before the latest made-up calls, and those that all such calls have made."""

    before_calls: set[str] | None = None
    asked_for: set[str] = field(default_factory=set)

    def begin_calls(self, home: Home) -> None:
        if self.before_calls is None:
            self.before_calls = set(home.user_files())

    def end_calls(self, home: Home) -> None:
        if self.before_calls is not None:
            self.asked_for |= set(home.user_files()) - self.before_calls
        self.before_calls = None


class Leftovers(Step):
    """Nothing was written outside DSH_HOME, and no process outlived a `stop`."""

    verb = "leftovers"
    needs = "nothing"
    only_looks = True
    leftovers: None = None

    async def take(self, context: Context) -> None:
        before = await context.baseline()
        if meant := isolation.may_be_meant(context.state(HomeFiles).asked_for):
            context.note(f"made-up calls wrote to the user's home, which may be meant: ~/{meant[0]}")
        context.record(isolation.kept_to_dsh_home(context.rig.home.user_files(), [*before.home_files, *meant]))
        processes = isolation.left_no_process(context.state(Stops).survivors)
        context.record(processes if before.leaves_processes else processes.blaming("plugin"))


class Restart(Step):
    """Stop the host as a user would, and start it again."""

    verb = "restart"
    restarts = True
    needs = "nothing"
    restart: None = None
    repairs: bool = True
    """With false, the host starts as shipped, without the repairs of dsh-e2e."""

    async def take(self, context: Context) -> None:
        rig, build = context.rig, context.rig.build
        if not self.repairs:
            rig.build, rig.altered = dataclasses.replace(build, repairs=()), True
        try:
            await start_again(context)
        finally:
            rig.build = build

    @property
    def alters_host(self) -> bool:
        return not self.repairs


class Kill(Step):
    """Kill the host, and start it again."""

    verb = "kill"
    restarts = True
    needs = "nothing"
    kill: None = None

    async def take(self, context: Context) -> None:
        await start_again(context, kill=True)


async def start_again(context: Context, *, kill: bool = False) -> None:
    """A session resumes only once its preset is back. A host that is to be killed may be frozen, and is not asked."""
    rig = context.rig
    in_use = {turn.preset for track in context.tracks.values() for turn in track.turns[-1:] if turn.preset}
    awaited = in_use if rig.running and not context.reloading else set()
    if awaited and not kill:
        awaited.intersection_update(await rig.presets())

    async def presets_are_back() -> bool:
        return not awaited or awaited.issubset(await rig.presets())

    await context.end_host(kill=kill)
    await rig.start()
    await until(presets_are_back, LATE_SECONDS)


class Patch(Step):
    """Edit the profile's cordis.patch.yml, which the host reloads."""

    verb = "patch"
    needs = "nothing"
    patch: list[dict[str, JsonValue]]
    """The entries that follow those that the host started with. They replace those of an earlier `patch` step."""

    async def take(self, context: Context) -> None:
        keep_secrets_in(self.patch)
        context.rig.edit_patch([*context.rig.profile.patch_entries(), *context.fill(self.patch)])
        context.reloading = True

    @property
    def alters_host(self) -> bool:
        return True
