"""A row of ours in the host, with and without the plugin, that reads the tool registry and the parts of rows."""

from typing import TypeVar

import msgspec

from harness.drivers.host.home import OBSERVER_ROUTE
from harness.drivers.host.instance import Instance
from harness.evidence.plugin_host import Part, Registry

T = TypeVar("T")


async def parts(instance: Instance) -> list[Part]:
    return await _ask(instance, {}, list[Part]) or []


async def registry(instance: Instance, session: str = "") -> Registry | None:
    """Without a session, the global tools. None if this host does not let us see them."""
    return await _ask(instance, {"session": session}, Registry)


async def _ask(instance: Instance, query: dict[str, str], kind: type[T]) -> T | None:
    response = await instance.request("GET", OBSERVER_ROUTE, params=query)
    try:
        return msgspec.json.decode(response.content, type=kind)
    except msgspec.DecodeError:
        return None
