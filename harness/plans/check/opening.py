"""What every check begins with: pack the plugin, install it, start it, and see what it contributes."""

import asyncio
import functools
from collections.abc import AsyncIterator

from harness.checks.result import inconclusive
from harness.drivers import coverage
from harness.drivers.canary import sight
from harness.drivers.host.presets import main_preset
from harness.drivers.rig import InstalledProfile
from harness.evidence.contribution import Registered
from harness.evidence.instruments import LISTING
from harness.plans.bridge.subject import ENGINE
from harness.plans.config.settings import Settings
from harness.run.plan import RunSoFar, Stage
from harness.run.trial import Action, Subject
from harness.steps.calls.inventory import contributed, mark_listed, own_presets, own_settings
from harness.steps.calls.keys import ExerciseKeys
from harness.steps.context import Context
from harness.steps.features import features_of, rows_of
from harness.steps.install import Compose, Imports, Pack, Patched
from harness.steps.life_cycle import Start
from harness.steps.plugin import Add
from harness.system import progress
from harness.system.spelling import suggest
from harness.trials.bridge.trial import UNTESTED, looks_like_a_bridge


class Opening:
    """Once the plugin has started, `installed` is the profile that trials copy, and `subject` what they are told.

    `lacks` has what its code uses and the host lacks, also if it does not start.
    """

    def __init__(self, settings: Settings, keys: ExerciseKeys | None = None, *, announces: bool = True) -> None:
        self.installed: InstalledProfile | None = None
        self.subject: Subject | None = None
        self._keys = keys or settings.config.exercise
        self._is_known_bridge = bool(settings.config.bridge)
        self._quick = settings.quick
        self._announces = announces
        self.pack = Stage(f"pack {settings.config.plugin}", [Pack()])
        self.install = Stage("install it with dsh plugin add", [Add(overrule=True)], [self.pack])
        self.compose = Stage("find its rows in --dump-config", [Compose()], [self.install])
        self.patched = Stage("see that its whole patch applies", [Patched()], [self.compose])
        imports = Imports(hosts=settings.hosts if len(settings.hosts) > 1 else ())
        self.imports = Stage("see that the host has all that it imports", [imports], [self.install])
        self.lacks = imports.lacks
        self.boot = Stage("start the host", [Start()], [self.compose, self.imports])

    async def __call__(self, run: RunSoFar) -> AsyncIterator[Stage]:
        context = run.context
        yield self.pack
        if run.got_through(self.pack) and self._announces:
            package = await context.package()
            progress.show(f"{package.name} {package.version} on dsh {context.rig.build.name}\n")
        # The browser starts on another core meanwhile. If it cannot, the page's stage tries again and says why.
        has_page = run.reaches(self.install) and (await context.package()).client_file
        browser = [asyncio.ensure_future(context.rig.browser.connect())] if has_page else []
        try:
            for stage in (self.install, self.compose, self.patched, self.imports):
                yield stage
            if (
                run.got_through(self.install)
                and not self._is_known_bridge
                and (ENGINE in context.rig.profile.key() or await looks_like_a_bridge(context))
            ):
                context.note(UNTESTED)
            if run.reaches(self.boot):
                self.installed = await InstalledProfile.of(context.rig)
                if not self._quick:
                    coverage.switch_on(context.rig)
            yield self.boot
            yield self.survey(context)
        finally:
            await asyncio.gather(*browser, return_exceptions=True)

    def survey(self, context: Context) -> Stage:
        return Stage("list what it contributes", [Action(action=functools.partial(self._survey, context))], [self.boot])

    async def _survey(self, context: Context) -> None:
        rig, composition = context.rig, await context.composition()
        is_whole = not await sight.blind_among(rig, LISTING)
        inventory = await contributed(context, await rig.session(await main_preset(rig)))
        presets, settings = await own_presets(context), await own_settings(context)
        mark_listed(context, inventory, "--quick calls nothing" if self._quick else "")
        for row, values in settings.items():
            for key in values if isinstance(values, dict) else ():
                reason = "--quick changes nothing" if self._quick else "no other value is known to be valid"
                context.mark("setting", f"{row}.{key}", "not exercised", reason)
        for row in sorted({row for row, by in composition.patched if by == context.plugin_name}):
            context.mark("row", row, "ok", "the host runs with the plugin's change of it")
        for each in composition.rows:
            is_elsewhere = each.owner == context.plugin_name and not each.module.startswith(each.owner)
            if is_elsewhere and all(listed.row != each.id for listed in inventory) and not presets:
                context.mark("row", each.id, "ok", f"it starts {each.module}")
        names_hold = self._quick or await self._has_all_named(context, inventory, presets, list(settings))
        features = [
            each for row in await rows_of(context, self._keys.skip) for each in features_of(row, self._keys.skip)
        ]
        is_online = any(each.lacks_its_service and each.plugin == context.plugin_name for each in rig.guard.since(0))
        package = await context.package()
        self.subject = Subject(
            package, composition, inventory, presets, bool(settings), features, names_hold, is_whole, is_online
        )

    async def _has_all_named(
        self, context: Context, listed: list[Registered], presets: list[str], rows: list[str]
    ) -> bool:
        known = [*rows, *(each.name for each in context.report.contributions)]
        absent = [name for name in (*self._keys.skip, *self._keys.samples) if name not in known]
        # Starting a preset may start an engine, so it is done only for a name that is not found otherwise.
        for preset in presets if absent else ():
            known += [each.label for each in await contributed(context, await context.rig.session(preset))]
        package, sources = await context.package(), await context.sources()
        page_code = sources.get(package.client_file or "", "")
        # Only the page knows its slots and its own commands.
        in_page = {name: name.partition("/")[0] if "." in name else name[1:] * name.startswith("/") for name in absent}
        absent = [name for name, word in in_page.items() if name not in known and not (word and word in page_code)]
        if absent:
            cause = f"the plugin contributes nothing named {absent[0]!r}. {suggest(absent[0], known)}"
            context.record(
                inconclusive(cause, "correct that name under `exercise`", "environment").named("exercise.listed")
            )
        return not absent
