"""Pack, install and remove a plugin, and see what it does to the host's rows."""

from dataclasses import dataclass, field

from harness.checks import install
from harness.checks.result import Result, passed, result_of
from harness.drivers import exports
from harness.drivers.packages import contents
from harness.drivers.packages.imports import ImportReader
from harness.drivers.packages.profile import Gate, packed
from harness.steps.context import Context, missing
from harness.steps.keys import Name, Source
from harness.steps.step import Step

DEFAULT_MODEL_ROW = "agent-default-model"


@dataclass
class Overruled:
    """What to add to each failure once a refusal has been overruled."""

    lines: list[str] = field(default_factory=list)


async def _reader(context: Context) -> ImportReader:
    return ImportReader(await context.package(), await context.sources())


def _expect_unless_contained(context: Context, result: Result) -> None:
    if result.symptom == "contained":
        context.record(result)
    else:
        context.expect(result)


class Pack(Step):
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


class Add(Step):
    """Install a plugin with `dsh plugin add`."""

    verb = "add"
    needs = "nothing"
    add: Source | None = None
    """A folder or tarball relative to this file, a git URL or an npm spec. Without it, the plugin under test."""
    overrule: bool = False
    """If its version range or a dependency's install script is refused, report that, overrule it and go on."""

    async def take(self, context: Context) -> None:
        source = self.add or context.plugin or missing("a plugin under test")
        package = await packed(source, context.rig.store)
        overruled: list[str] = []
        while True:
            try:
                await context.rig.add_plugin(source, package=package)
                break
            except Gate as gate:
                if not self.overrule or gate.lifted in overruled:
                    raise
                context.record(result_of(gate).showing("contained"))
                overruled.append(gate.lifted)
                await gate.lift()
        context.reloading = context.rig.running
        for lifted in overruled:
            context.state(Overruled).lines.append(f"The check went on with {lifted}.")
            context.note(f"the steps after the install ran with {lifted}. If none of them fails, that change is enough")
        if package.siblings:
            context.note(f"{', '.join(package.siblings)} came from its workspace. Its users need them published")
        if not overruled:
            context.record(passed(f"`dsh plugin add` installed {package.name}@{package.version}").named("install.add"))

    @property
    def alters_host(self) -> bool:
        return True


class Imports(Step):
    """The host and its page have every module and export that the installed plugin imports from them."""

    verb = "imports"
    needs = "nothing"
    only_looks = True
    imports: None = None

    async def take(self, context: Context) -> None:
        rig, reader, modules = context.rig, await _reader(context), context.rig.home.profile / "node_modules"
        in_host, in_page = reader.from_host(modules), reader.from_page(modules)
        host = await exports.host_exports(rig, {each.specifier for each in in_host})
        page = await exports.page_exports(rig, {each.specifier for each in in_page})
        result = install.imports_exist(await context.package(), rig.build.name, (in_host, host), (in_page, page))
        _expect_unless_contained(context, result)


class Remove(Step):
    """Uninstall a plugin with `dsh plugin remove`."""

    verb = "remove"
    restarts = True
    needs = "nothing"
    remove: Name | None = None
    """Its package name. Without it, the plugin under test."""

    async def take(self, context: Context) -> None:
        name = self.remove or context.plugin_name or (await context.package()).name
        await context.rig.remove_plugin(name)
        context.reloading = context.rig.running
        context.record(passed(f"`dsh plugin remove` removed {name}").named("uninstall.remove"))

    @property
    def alters_host(self) -> bool:
        return True


class Compose(Step):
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
            rig.edit_patch([*rig.profile.patch_entries(), {"id": DEFAULT_MODEL_ROW, "config": usual.config}])


class Patched(Step):
    """The host applies every entry of the plugin's patch."""

    verb = "patched"
    needs = "nothing"
    only_looks = True
    patched: None = None

    async def take(self, context: Context) -> None:
        context.expect(install.patch_applies((await context.package()).name, await context.composition()))
