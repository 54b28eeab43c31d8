"""See that the plugin contributes what it is known to. Nothing of it is called."""

from typing import Annotated, Any, Literal

from pydantic import Field

from harness.checks.contributions import still_there
from harness.drivers.canary import sight
from harness.drivers.host.presets import main_preset
from harness.steps.calls.inventory import contributed, own_presets
from harness.steps.calls.kinds import PINNED
from harness.steps.context import Context, missing
from harness.steps.keys import Texts, one_of
from harness.steps.step import Step

Kind: Any = Annotated[Literal[PINNED], one_of(*PINNED)]
Pinned = dict[Kind, Annotated[Texts, Field(min_length=1)]]


class Contributes(Step):
    """Check that the plugin has these contributions. For a `slot`, the page must be open."""

    verb = "contributes"
    only_looks = True
    contributes: Annotated[Pinned, Field(min_length=1)]
    """For each kind of contribution, the names. Write them as the report does."""

    async def take(self, context: Context) -> None:
        for kind, names in self.contributes.items():
            result = still_there(kind, names, await names_of(context, kind, wanted=set(names)))
            if not result and kind != "preset":
                await sight.require(context.rig, "screens" if kind == "slot" else "callables")
            context.record(result)


async def names_of(context: Context, kind: str, *, wanted: set[str] | None = None) -> set[str]:
    """A preset of the plugin's own is started only if something that is `wanted` may be in it."""
    if kind == "slot":
        from harness.drivers.ui.bundles import read_slots

        slots = await read_slots(context.page, [context.plugin_name or missing("a plugin under test")])
        return {entry.name for entry in slots.entries} if slots else missing("a page that lists its slots")
    presets = await own_presets(context)
    if kind == "preset":
        return set(presets)
    found: set[str] = set()
    for preset in (await main_preset(context.rig), *presets):
        found |= {
            each.label for each in await contributed(context, await context.rig.session(preset)) if each.kind == kind
        }
        if not wanted or wanted <= found:
            break
    return found
