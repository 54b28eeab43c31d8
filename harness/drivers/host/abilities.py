"""List what each plugin has on a host that is running."""

import contextlib
import json
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from harness.drivers.host import controls, observer
from harness.drivers.rig import Rig
from harness.evidence.abilities import Abilities, Ability
from harness.evidence.plugin_host import Composition
from harness.system.errors import RpcError

if TYPE_CHECKING:
    from harness.drivers.ui.page import DshPage

REGISTERED = {"tool", "command", "route", "skill"}


async def in_host(
    rig: Rig, session: str, composition: Composition, hosts_presets: Collection[str], owner_of: Callable[[str], str]
) -> Abilities:
    """As this live session sees them. `owner_of` is asked about a preset or settings whose row does not tell."""
    plugins, found = set(rig.installed.values()), Abilities({"preset"})
    rows = {row.id: row.owner for row in composition.rows if row.owner in plugins}
    if (registered := await observer.inventory(rig, session)) is not None:
        found.kinds |= REGISTERED
        found.listed += [Ability(each.plugin or rows.get(each.row, ""), each.kind, each.label) for each in registered]
    declared = {str(row.config.get("id")): rows.get(row.id) for row in composition.rows if isinstance(row.config, dict)}
    for preset in (each for each in await rig.presets() if each not in hosts_presets):
        found.listed.append(Ability(declared.get(preset) or owner_of(preset), "preset", preset))
    with contextlib.suppress(RpcError):
        for row, values in (await controls.settings(rig)).items():
            owner = rows.get(row) or ("" if composition.row(row) else owner_of(row))
            for key, value in values.items() if isinstance(values, dict) else ():
                # Each copy has a folder of its own.
                shown = json.dumps(value, ensure_ascii=False).replace(json.dumps(str(rig.home.root))[1:-1], "")
                found.listed.append(Ability(owner, "setting", f"{row}.{key}", shown))
        found.kinds.add("setting")
    return Abilities(
        found.kinds, [each for each in found.listed if each.kind in found.kinds and each.plugin in plugins]
    )


async def in_page(page: "DshPage") -> Abilities:
    """Each entry in a slot counts as a screen."""
    from harness.drivers.ui.bundles import read_slots

    if (slots := await read_slots(page, list(page.served.bundles))) is None:
        return Abilities()
    return Abilities({"screen"}, [Ability(each.owner, "screen", each.name) for each in slots.entries])
