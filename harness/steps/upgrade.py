"""Use an older version of the plugin, and see that what it left works in the new one."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pydantic import Field

from harness.checks import upgrade
from harness.drivers.exercise.values import DESTROYS, order_of
from harness.drivers.host import observer
from harness.drivers.host.guard_keys import GuardKeys
from harness.drivers.host.presets import chat, main_preset
from harness.evidence.turn import Turn
from harness.report.model import Report
from harness.steps.context import Context, Stopped, missing
from harness.steps.exercise.calls import Exercise, Kind
from harness.steps.exercise.settings import Change, Changes, VarySettings, read_settings
from harness.steps.exercise.state import contributed, guarded_caller, session_in
from harness.steps.host import Start
from harness.steps.keys import Arguments, Name, Source, Texts
from harness.steps.plugin import Add, Compose
from harness.steps.step import Step
from harness.system.errors import Halt, RpcError, Unavailable

STORING: tuple[Kind, ...] = ("tool", "command", "route", "rpc")


@dataclass
class Legacy:
    """What the old version left: the last turn of each session, and the changes to its settings."""

    version: str = ""
    turns: list[Turn] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)


class _Using(Step, GuardKeys):
    samples: dict[Name, list[Arguments | str]] = Field(default_factory=dict)
    """As under `exercise` in the config."""
    skip: Texts = Field(default_factory=list)
    """As under `exercise` in the config."""

    async def uses(self, context: Context, inputs: str) -> Iterator[Exercise]:
        """One step for each contribution, but for those that would remove what is stored."""
        await context.rig.guard.switch_on(self)
        listed = await contributed(context, await session_in(context, None))
        chosen = [each for each in listed if each.plugin and each.kind in STORING and each.label not in self.skip]
        return (
            Exercise.model_validate(
                {
                    "exercise": each.kind,
                    "names": each.label,
                    "inputs": inputs,
                    "samples": self.samples.get(each.label, []),
                }
            )
            for each in sorted(chosen, key=lambda each: order_of(each.name))
            if order_of(each.name) != DESTROYS
        )

    @property
    def alters_host(self) -> bool:
        return True


class OldVersion(_Using):
    """Install an older version, make sessions, data and settings with it, and stop. Its faults are not judged."""

    verb = "old_version"
    needs = "nothing"
    old_version: Source
    """A folder or tarball relative to this file, or an npm spec. Go on with `add`, `start` and `upgraded`."""

    async def take(self, context: Context) -> None:
        rig, legacy = context.rig, context.state(Legacy)
        old = Context(rig, context.baseline, self.old_version)
        package, new = await old.package(), await context.package()
        legacy.version = f"{package.name} {package.version}"
        if package.name != new.name and not context.is_control:
            raise Unavailable("upgrade.old", f"{legacy.version} is not a version of {new.name}", "name one that is")
        try:
            for step in (Add(overrule=True), Compose(), Start()):
                await step.take(old)
            legacy.turns = await self._use(old)
        except (Halt, Stopped) as error:
            why = str(error) or old.results[-1].message
            cause = f"{legacy.version} does not work on this host, so there is nothing to upgrade from: {why}"
            raise Unavailable("upgrade.old", cause, "name a later version, or the host that it was made for") from None
        finally:
            if rig.started:
                await context.end_host()
        legacy.changes = old.state(Changes).made
        del rig.installed[self.old_version]
        observer.take_errors(rig)
        rig.guard.stopped()

    async def _use(self, old: Context) -> list[Turn]:
        rig = old.rig
        for step in (*await self.uses(old, "all"), VarySettings(vary_settings="change", skip=self.skip)):
            with contextlib.suppress(Stopped):
                await step.take(old)
        own = [preset for preset in await rig.presets() if preset not in (await old.baseline()).presets]
        turns = []
        for preset in (await main_preset(rig), *own):
            with contextlib.suppress(RpcError):
                turn = await chat(session := await session_in(old, preset), "Remember this from the old version")
                # The new version is not to answer for a session that never worked.
                turns += [turn] * (turn.logged.ending == "completed" and await session.export_status() == 200)
        return turns


class Upgraded(_Using):
    """The sessions and settings from `old_version` work, and so does all that reads what it stored."""

    verb = "upgraded"
    upgraded: None = None

    async def take(self, context: Context) -> None:
        legacy = context.state(Legacy)
        old = legacy.version or missing("an older version")
        for before in legacy.turns:
            try:
                after = await chat(context.rig.adopt(before.session), "Go on in the new version")
            except RpcError as error:
                context.record(upgrade.session_goes_on(old, before, None, error.reason))
            else:
                context.record(upgrade.session_goes_on(old, before, after))
        # How far each contribution works is for the plan that starts from nothing to say.
        trial = replace(context, report=Report())
        steps = await self.uses(trial, "full")
        caller = await guarded_caller(trial)
        for change in legacy.changes:
            now = await read_settings(trial, caller, change)
            context.record(upgrade.settings_kept(old, change.where, change.before, change.patch, now))
        first = len(context.results)
        for step in steps:
            await step.take(trial)
        context.results[first:] = [
            each if each.ok else each.saying(f"This was on what {old} had stored.") for each in context.results[first:]
        ]
