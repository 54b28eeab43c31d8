"""Use an older version of the plugin, and see that what it left works in the new one."""

import contextlib
from dataclasses import replace

from harness.drivers.host import observer
from harness.drivers.host.presets import chat, main_preset
from harness.evidence.turn import Turn
from harness.report.model import Report
from harness.steps.calls.explorer import Explorer
from harness.steps.calls.inventory import own_presets
from harness.steps.calls.keys import ExerciseKeys
from harness.steps.calls.settings import Change, SettingsChanger
from harness.steps.calls.using import add_targets, explorer_for
from harness.steps.context import Context, Stopped
from harness.steps.install import Compose
from harness.steps.life_cycle import Start
from harness.steps.plugin import Add
from harness.steps.step import TrialStep
from harness.system.errors import Halt, RpcError, Unavailable
from harness.trials.upgrade import checks


class Legacy:
    """What the old version left: the last turn of each session, and the changes to its settings."""

    def __init__(self) -> None:
        self.version = ""
        self.turns: list[Turn] = []
        self.changes: list[Change] = []


async def _use_everything(context: Context, keys: ExerciseKeys) -> Explorer:
    """But for what would remove the stored data, which the explorer puts off."""
    explorer = await explorer_for(context, keys)
    for target in await add_targets(context, explorer, keys):
        if target.kind.is_repeated:
            await explorer.use_least(target)
            await explorer.use_first(target)
    return explorer


class OldVersion(TrialStep):
    """Install an older version, make sessions, data and settings with it, and stop. Its faults are not judged."""

    verb = "old_version"
    needs = "nothing"

    source: str
    keys: ExerciseKeys
    legacy: Legacy

    async def take(self, context: Context) -> None:
        rig, legacy = context.rig, self.legacy
        old = Context(rig, context.baseline, self.source)
        package, new = await old.package(), await context.package()
        legacy.version = f"{package.name} {package.version}"
        if package.name != new.name and not context.is_control:
            raise Unavailable("upgrade.old", f"{legacy.version} is not a version of {new.name}", "name one that is")
        try:
            for step in (Add(overrule=True), Compose(), Start()):
                await step.take(old)
            await self._use(old)
        except (Halt, Stopped) as error:
            why = str(error) or old.results[-1].message
            cause = f"{legacy.version} does not work on this host, so there is nothing to upgrade from: {why}"
            raise Unavailable("upgrade.old", cause, "name a later version, or the host that it was made for") from None
        finally:
            if rig.started:
                await context.end_host()
        del rig.installed[self.source]
        rig.overruled.clear()
        context.judged_errors = len(observer.thrown(rig))

    async def _use(self, old: Context) -> None:
        rig, legacy = old.rig, self.legacy
        with contextlib.suppress(Stopped):
            changer = SettingsChanger(old, (await _use_everything(old, self.keys)).examiner, self.keys.skip)
            await changer.change()
            legacy.changes = changer.changes
        legacy.turns = []
        for preset in (await main_preset(rig), *await own_presets(old)):
            with contextlib.suppress(RpcError):
                turn = await chat(session := await rig.session(preset), "Remember this from the old version")
                # The new version is not to answer for a session that never worked.
                legacy.turns += [turn] * (turn.logged.ending == "completed" and await session.export_status() == 200)


class Upgraded(TrialStep):
    """The sessions and settings of the old version work, and so does all that reads what it stored."""

    verb = "upgraded"

    keys: ExerciseKeys
    legacy: Legacy

    async def take(self, context: Context) -> None:
        old = self.legacy.version
        for before in self.legacy.turns:
            try:
                after = await chat(context.rig.adopt(before.session), "Go on in the new version")
            except RpcError as error:
                context.record(checks.session_goes_on(old, before, None, error.reason))
            else:
                context.record(checks.session_goes_on(old, before, after))
        # How far each contribution works is for the trial that starts from nothing to say.
        using = replace(context, report=Report(), repetitions={})
        explorer = await explorer_for(using, self.keys)
        context.examiner = explorer.examiner
        await self._read_settings(using, explorer)
        first = len(context.results)
        for target in explorer.targets.values():
            if target.kind.is_repeated:
                await explorer.use_least(target)
                await explorer.use_first(target)
        context.results[first:] = [
            each.saying(f"This was on what {old} had stored.") for each in context.results[first:]
        ]

    async def _read_settings(self, context: Context, explorer: Explorer) -> None:
        explorer.examiner.targets |= {
            each.key: each.registered for each in await add_targets(context, explorer, self.keys)
        }
        changer = SettingsChanger(context, explorer.examiner)
        for change in self.legacy.changes:
            now = await changer.read(change)
            context.record(checks.settings_kept(self.legacy.version, change.where, change.before, change.patch, now))
