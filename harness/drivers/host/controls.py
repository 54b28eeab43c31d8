"""What a user changes on the host's Plugins and Settings pages while it runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from harness.drivers.host.instance import Instance
from harness.system.errors import Halt, RpcError


@dataclass(frozen=True)
class Switch:
    """`failed` is set if the host tried. Otherwise a `reason` is why it would not, as when it needs a restart."""

    reason: str = ""
    failed: bool = False


async def switch_plugin(instance: Instance, name: str, *, on: bool) -> Switch:
    instance.store.event(f"switch {name} {'on' if on else 'off'}")
    return await _switch(instance, "setBundleEnabled", {"name": name, "enabled": on})


async def switch_row(instance: Instance, row: str, *, on: bool) -> Switch:
    instance.store.event(f"switch the row {row} {'on' if on else 'off'}")
    return await _switch(instance, "setPluginEnabled", {"id": f"include:{row}", "enabled": on})


async def _switch(instance: Instance, method: str, arguments: Mapping[str, Any]) -> Switch:
    try:
        change = await instance.rpc(f"pluginManager/{method}", arguments)
    except RpcError as refusal:
        if refusal.code != "http-404":
            raise
        return Switch(f"dsh {instance.build.version} has no such switch")
    if change["application"] == "applied":
        return Switch()
    error = change.get("error") or {}
    return Switch(error.get("diagnostic") or error.get("code") or change["application"], "diagnostic" in error)


async def settings(instance: Instance) -> dict[str, Any]:
    """The values in force, by row. A row has settings if its Config marks fields as volatile."""
    return {each["ns"]: each["value"] for each in (await instance.rpc("settings/describe"))["namespaces"]}


async def change_settings(instance: Instance, row: str, values: Mapping[str, Any]) -> None:
    if row not in (known := await settings(instance)):
        message = f"the row {row} has no settings. These have: {', '.join(sorted(known))}"
        raise Halt("host.rpc", message, symptom="lacking")
    instance.store.event(f"change the settings of {row}: {', '.join(values)}")
    await instance.rpc("settings/update", {"ns": row, "patch": dict(values)})
