"""Pack, install and remove a plugin, and see what it does to the host's rows."""

from harness.checks import install
from harness.checks.result import passed
from harness.drivers.packages import contents
from harness.drivers.packages.profile import packed
from harness.steps.context import Context, missing
from harness.steps.keys import Name, Source
from harness.steps.step import Step

DEFAULT_MODEL_ROW = "agent-default-model"


class Pack(Step):
    """Pack the plugin under test. The package must hold every file that it names.

    As a scenario's first step, it leaves the plugin to an `add` step and the host to a `start` step.
    """

    verb = "pack"
    needs = "nothing"
    pack: None = None

    async def take(self, context: Context) -> None:
        package = await context.package()
        context.report.ran(package.name, package.version)
        context.expect(install.files_packed(package, contents.references(package, await context.sources())))


class Add(Step):
    """Install a plugin with `dsh plugin add`."""

    verb = "add"
    needs = "nothing"
    add: Source | None = None
    """A folder or tarball relative to this file, or an npm spec. Without it, the plugin under test."""

    async def take(self, context: Context) -> None:
        source = self.add or context.plugin or missing("a plugin under test")
        package = await packed(source)
        await context.rig.add_plugin(source, package=package)
        context.reloading = context.rig.running
        context.record(passed(f"`dsh plugin add` installed {package.name}@{package.version}").named("install.add"))

    @property
    def alters_host(self) -> bool:
        return True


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
