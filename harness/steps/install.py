"""What is judged of a package before a host starts with it."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace

from pydantic import Field

from harness.checks import install
from harness.checks.api.lacks import explained, lacks_among
from harness.checks.api.records import former_names
from harness.checks.result import Result
from harness.drivers import exports
from harness.drivers.api import places, reading
from harness.drivers.api.uses import read_uses
from harness.drivers.packages import contents
from harness.drivers.packages.imports import ImportReader
from harness.evidence.api import Lack, Name
from harness.evidence.instruments import Half
from harness.evidence.package import HOST_SCOPE, Exports
from harness.steps.context import Context
from harness.steps.step import TrialStep

DEFAULT_MODEL_ROW = "agent-default-model"


async def _reader(context: Context) -> ImportReader:
    return ImportReader(await context.package(), await context.sources())


def _expect_unless_contained(context: Context, result: Result) -> None:
    if result.symptom == "contained":
        context.record(result)
    else:
        context.expect(result)


class Pack(TrialStep):
    """Build and pack the plugin under test. The package must hold every file that it names.

    As a scenario's first step, it leaves the plugin to an `add` step and the host to a `start` step.
    """

    verb = "pack"
    needs = "nothing"
    pack: None = None

    async def take(self, context: Context) -> None:
        package = await context.package()
        context.report.ran(package.name, package.version)
        for note in package.notes:
            context.note(note)
        references = contents.references(package, await context.sources())
        result = install.files_packed(package, references, (await _reader(context)).at_run_time())
        _expect_unless_contained(context, result)


class Imports(TrialStep):
    """The host and its page have every module and export that the installed plugin imports from them.

    Once it is taken, `lacks` has all that the code uses and the host lacks. `hosts` are those that the run compares.
    """

    verb = "imports"
    needs = "nothing"
    only_looks = True
    imports: None = None
    hosts: tuple[str, ...] = ()
    lacks: list[Lack] = Field(default_factory=list)

    async def take(self, context: Context) -> None:
        rig, reader, modules = context.rig, await _reader(context), context.rig.home.profile / "node_modules"
        in_host, in_page = reader.from_host(modules), reader.from_page(modules)
        host_code, page_code = reader.host_side(), reader.page_side()
        host = await exports.host_exports(
            rig, {each.specifier for each in in_host} | reader.host_modules_in(host_code, modules)
        )
        page = await exports.page_exports(rig, reader.host_modules_in(page_code, modules))
        known = former_names() | await reading.names_on(self.hosts)
        self.lacks[:] = [
            *await _lacks(context, "host", host_code, host, known),
            *await _lacks(context, "page", page_code, page, known),
        ]
        result = install.imports_exist(await context.package(), rig.build.name, (in_host, host), (in_page, page))
        _expect_unless_contained(context, explained(result, self.lacks))


async def _lacks(
    context: Context, half: Half, sources: Mapping[str, str], exported: Exports, known: frozenset[Name]
) -> list[Lack]:
    if not sources:
        return []
    api = await reading.known_api(context.rig, [half]) | reading.from_exports(half, exported)
    modules = [module for module in exported if module.startswith(HOST_SCOPE)]
    code = await asyncio.to_thread(read_uses, half, sources, api, known, modules)
    found = lacks_among(code.lacking, api, known, used=code.used, probed=code.probed)
    installed = context.rig.home.profile / "node_modules" / (await context.package()).name
    uses = await places.in_sources([use for lack in found for use in lack.uses], installed)
    return list(lacks_among(uses, api, known, used=code.used, probed=code.probed))


class Compose(TrialStep):
    """The host takes the plugin's rows, and none has the id of another. The scripted model stays the default."""

    verb = "compose"
    needs = "nothing"
    compose: None = None

    async def take(self, context: Context) -> None:
        rig, before = context.rig, (await context.baseline()).composition
        composition = await context.composition()
        context.expect(install.rows_composed((await context.package()).name, composition, before))
        ours, usual = composition.row(DEFAULT_MODEL_ROW), before.row(DEFAULT_MODEL_ROW)
        if ours and usual and ours.config != usual.config:
            context.note("the plugin changes the default model; we put it back, so that the scripted model answers")
            rig.profile = replace(
                rig.profile, patch=[*rig.profile.patch, {"id": DEFAULT_MODEL_ROW, "config": usual.config}]
            )
            rig.edit_patch(rig.profile.patch_entries())


class Patched(TrialStep):
    """The host applies every entry of the plugin's patch."""

    verb = "patched"
    needs = "nothing"
    only_looks = True
    patched: None = None

    async def take(self, context: Context) -> None:
        context.expect(install.patch_applies((await context.package()).name, await context.composition()))
