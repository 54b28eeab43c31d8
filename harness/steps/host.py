"""Start, stop and change the host."""

import dataclasses

from pydantic import Field, JsonValue

from harness.steps.context import Context
from harness.steps.step import Step
from harness.system.fields import Environment
from harness.system.redaction import keep_secrets_in
from harness.system.waiting import until

# Some tools and presets arrive after the ready line, such as those of an MCP server or a bridge.
LATE_SECONDS = 10


class Restart(Step):
    """Stop the host as a user would, and start it again. This closes the page."""

    verb = "restart"
    restarts = True
    needs = "nothing"
    restart: None = None
    repairs: bool = True
    """With `false`, the host starts as it was shipped, without the repairs of dsh-e2e."""
    env: Environment = Field(default_factory=dict)
    """The host gets these further environment variables from now on."""

    async def take(self, context: Context) -> None:
        rig, build = context.rig, context.rig.build
        if not self.repairs:
            rig.build, rig.altered = dataclasses.replace(build, repairs=()), True
        if self.env:
            keep_secrets_in(self.env)
            rig.extra_env, rig.altered = rig.extra_env | context.fill(self.env), True
        try:
            await start_again(context)
        finally:
            rig.build = build

    @property
    def alters_host(self) -> bool:
        return not self.repairs or bool(self.env)


class Kill(Step):
    """Kill the host, and start it again. This closes the page."""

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
    """Edit the profile's `cordis.patch.yml`. As with `add`, a running host notices that some seconds later."""

    verb = "patch"
    needs = "nothing"
    patch: list[dict[str, JsonValue]]
    """The entries to add to those that the host started with. They replace those of an earlier `patch` step."""

    async def take(self, context: Context) -> None:
        keep_secrets_in(self.patch)
        context.rig.edit_patch([*context.rig.profile.patch_entries(), *context.fill(self.patch)])
        context.reloading = True

    @property
    def alters_host(self) -> bool:
        return True
