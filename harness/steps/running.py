"""Change a plugin while the host runs: its settings, and whether it is switched on."""

from collections.abc import Awaitable, Callable, Collection
from typing import Annotated

from pydantic import Field

from harness.checks import judge, reload, settings
from harness.drivers.host import observer
from harness.evidence.holdings import Reload
from harness.steps import swallowed
from harness.steps.context import Context, missing
from harness.steps.keys import Arguments, Name
from harness.steps.step import Step
from harness.system.errors import RpcError
from harness.system.redaction import keep_secrets_in

RowValues = Annotated[dict[Name, Annotated[Arguments, Field(min_length=1)]], Field(min_length=1)]


class Settings(Step):
    """Change settings as the host's Settings page does.

    A row's settings are the keys that its `Config` marks as volatile.
    """

    verb = "settings"
    settings: RowValues
    """For each row's id, the values to change."""
    rejected: bool = False
    """If this is true, the host must refuse the values."""

    async def take(self, context: Context) -> None:
        keep_secrets_in(self.settings)
        for row, values in context.fill(self.settings).items():
            refusal = ""
            try:
                await context.rig.change_settings(row, values)
            except RpcError as error:
                if error.code != "settings/rejected":
                    raise
                refusal = error.reason
            context.expect(settings.changed(row, refusal, rejected=self.rejected))

    @property
    def alters_host(self) -> bool:
        return True

    @property
    def sought(self) -> Collection[str]:
        return list(self.settings)


class _Switching(Step):
    @property
    def alters_host(self) -> bool:
        return True


def _named(context: Context, name: str | None) -> str:
    return name or context.plugin_name or missing("a plugin under test")


async def _switch(context: Context, name: str | None, *, on: bool) -> None:
    plugin = _named(context, name)
    if plugin == context.plugin_name:
        context.is_switched_off = not on
    await context.rig.switch_plugin(plugin, on=on)


class Disable(_Switching):
    """Switch a plugin off, as the host's Plugins page does."""

    verb = "disable"
    disable: Name | None = None
    """The plugin's package name. With no value, it is the plugin under test."""

    async def take(self, context: Context) -> None:
        await _switch(context, self.disable, on=False)


class Enable(_Switching):
    """Switch a plugin on again."""

    verb = "enable"
    enable: Name | None = None
    """The plugin's package name. With no value, it is the plugin under test."""

    async def take(self, context: Context) -> None:
        await _switch(context, self.enable, on=True)


class ReloadPlugin(_Switching):
    """Switch a plugin off and on.

    Nothing of it may keep running meanwhile, and it must come back whole. If the page is open, it is judged too and
    then closed.
    """

    verb = "reload_plugin"
    reload_plugin: Name | None = None
    """The plugin's package name. With no value, it is the plugin under test."""

    async def take(self, context: Context) -> None:
        await reload_and_judge(context, _named(context, self.reload_plugin))


async def reload_and_judge(
    context: Context, plugin: str, while_off: Callable[[], Awaitable[object]] | None = None
) -> Reload:
    first_error = len(observer.thrown(context.rig))
    seen = await context.rig.reload_plugin(plugin, while_off)
    # Its requests have failed meanwhile, which is no fault of the plugin's.
    await context.close_page()
    if seen.declined:
        context.note(f"{plugin} was not reloaded, as the host does not do that while it runs: {seen.declined}")
        return seen
    letting_go = reload.lets_go(seen)
    own = (each for each in observer.thrown(context.rig, first_error) if each.plugin == plugin and each.file)
    # A clean-up that throws leaves the rest undone, which is the same fault.
    for error in [] if letting_go else swallowed.faults_in(context.rig, own)[:1]:
        letting_go = letting_go.saying(f"Meanwhile it threw {judge.describe(error)}").raised(error)
    if context.record(letting_go) or not seen.failure:
        context.record(reload.comes_back(seen))
    for leak in reload.also_left_in_page(seen):
        context.record(leak)
    return seen
