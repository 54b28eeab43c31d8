"""Install and remove a plugin."""

from harness.checks.result import passed, result_of
from harness.drivers.packages.profile import Gate, packed
from harness.steps.context import Context, missing
from harness.steps.keys import Name, Source
from harness.steps.step import Step


class Add(Step):
    """Install a plugin with `dsh plugin add`.

    A running host notices that some seconds later, so follow this step with `restart`, or with an expectation on
    `rows`, which waits.
    """

    verb = "add"
    needs = "nothing"
    add: Source | None = None
    """A folder or tarball relative to this file, a git URL or an npm package.

    With no value it is the plugin under test, and the host starts without that plugin unless an earlier step removes
    it.
    """
    overrule: bool = False
    """If the plugin's version range or a dependency's install script is refused, report that and install it anyway."""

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
            context.rig.overruled.append(lifted)
            context.note(f"the steps after the install ran with {lifted}")
        if package.siblings:
            context.note(f"{', '.join(package.siblings)} came from its workspace. Its users need them published")
        if not overruled:
            context.record(passed(f"`dsh plugin add` installed {package.name}@{package.version}").named("install.add"))

    @property
    def alters_host(self) -> bool:
        return True


class Remove(Step):
    """Uninstall a plugin with `dsh plugin remove`. As with `add`, a running host notices that some seconds later."""

    verb = "remove"
    restarts = True
    needs = "nothing"
    remove: Name | None = None
    """The plugin's package name. With no value, it is the plugin under test."""

    async def take(self, context: Context) -> None:
        name = self.remove or context.plugin_name or (await context.package()).name
        await context.rig.remove_plugin(name)
        context.reloading = context.rig.running
        context.record(passed(f"`dsh plugin remove` removed {name}").named("uninstall.remove"))

    @property
    def alters_host(self) -> bool:
        return True
