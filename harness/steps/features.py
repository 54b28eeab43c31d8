"""The features that a plugin's config has off by default, and how to switch them on in a running host."""

import contextlib
from collections.abc import AsyncIterator, Collection, Iterator
from dataclasses import dataclass
from typing import Any

from harness.drivers.exercise import settings, site
from harness.drivers.host import observer
from harness.evidence.calls import as_json
from harness.evidence.plugin_host import RowConfig
from harness.steps.context import Context
from harness.steps.host import start_again
from harness.system import pointers
from harness.system.placeholders import fill

MOST_FEATURES = 12


@dataclass(frozen=True)
class Feature:
    """`patch` has the values that switch it on, by pointer into the row's config."""

    row: RowConfig
    patch: dict[str, Any]

    @property
    def changed(self) -> dict[str, Any]:
        return {at[1:].replace("/", "."): value for at, value in self.patch.items()}

    @property
    def only_adds(self) -> bool:
        return settings.only_adds(self.patch)

    def config(self, origin: str = "${site}") -> Any:
        """`origin` is that of the run's own site."""
        config = self.row.config
        for pointer, value in self.patch.items():
            config = pointers.put(config, pointer, fill(value, {"site": origin}))
        return config

    async def switch_on(self, context: Context) -> bool:
        """The plugin may well refuse to start a feature that lacks a setting of its own."""
        config = self.config(await site.origin_of(context.rig))
        return not await observer.ask(context.rig, "configure", str, row=self.row.row, config=config)


async def rows_of(context: Context, skip: Collection[str] = ()) -> list[RowConfig]:
    """There are none to change in a plugin that cannot be guarded."""
    rows = await observer.ask(context.rig, "configs", list[RowConfig], plugin=context.plugin_name) or []
    return [] if context.rig.guard.unguarded() else [row for row in rows if row.row not in skip]


def features_of(row: RowConfig, skip: Collection[str]) -> list[Feature]:
    return [Feature(row, patch) for patch in _patches(row, skip)][:MOST_FEATURES]


async def put_back(context: Context, row: RowConfig, *, anew: bool = False) -> None:
    """With `anew`, the row starts again even if it has this config already."""
    if await observer.ask(context.rig, "configure", str, row=row.row, config=row.config, anew=anew):
        await start_again(context)
        await context.rig.guard.switch_on()


@contextlib.asynccontextmanager
async def all_switched_on(context: Context, skip: Collection[str]) -> AsyncIterator[str]:
    """Those that only add something, or the first if the plugin does not take them together.

    Gives the words for that, which are empty if it has none.
    """
    tried, taken = list[RowConfig](), list[Feature]()
    for row in await rows_of(context, skip):
        features = [each for each in features_of(row, skip) if each.only_adds]
        together = Feature(row, {at: value for each in features for at, value in each.patch.items()})
        tried += [row] * bool(features)
        for feature in [together, *features] if features else ():
            if await feature.switch_on(context):
                taken.append(feature)
                break
    try:
        told = ", ".join(f"{each.row.row} {as_json(each.changed)}" for each in taken)
        yield told and f"with the settings {told}"
    finally:
        for row in tried if context.rig.running else ():
            await put_back(context, row)


def _patches(row: RowConfig, skip: Collection[str]) -> Iterator[dict[str, Any]]:
    """A feature often needs the key or address that no default can give, so each gets those too."""

    def allowed(pointer: str) -> bool:
        return f"{row.row}{pointer.replace('/', '.')}" not in skip

    given = {at: value for at, value in settings.blanks(row.schema, row.config).items() if allowed(at)}
    switches = [(at, value) for at, value in settings.switches(row.schema, row.config) if allowed(at)]
    # Others often depend on a main switch.
    main = {
        at: value
        for at, value in switches
        if pointers.name_of(at).lower() in ("enable", "enabled") and at.count("/") == 1
    }
    patches = [given | main | {at: value} for at, value in switches]
    yield from [given] * bool(given and not any(map(settings.only_adds, patches)))
    yield from patches
