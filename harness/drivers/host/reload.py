"""Switch a plugin off and on in a running host, and look at what it holds meanwhile."""

import asyncio
from collections.abc import Awaitable, Callable

from harness.drivers.host import controls, observer
from harness.drivers.host.instance import Instance
from harness.evidence.holdings import Handle, Holdings, Reload
from harness.system.errors import Unavailable
from harness.system.waiting import until

# Time for a process whose input was closed to end, and for what a plugin starts after its apply has returned.
SETTLE_SECONDS = 3


async def holdings(instance: Instance, plugin: str) -> Holdings:
    if (held := await observer.ask(instance, "holdings", Holdings, plugin=plugin)) is None:
        cause = f"dsh-e2e cannot see what {plugin} holds on dsh {instance.build.name}"
        raise Unavailable("reload.lets_go", cause, "use a host that dsh-e2e has been tested with")
    return held


async def reload(instance: Instance, plugin: str, while_off: Callable[[], Awaitable[object]] | None = None) -> Reload:
    before = off = after = await holdings(instance, plugin)
    if (switch := await controls.switch_plugin(instance, plugin, on=False)).reason:
        await controls.switch_plugin(instance, plugin, on=True)
        return Reload(before, off, after, declined=switch.reason)
    if while_off:
        await while_off()
    restless = await _fire_timers(instance, plugin)

    async def has_let_go() -> bool:
        nonlocal off
        off = await holdings(instance, plugin)
        return off.is_running or not (
            off.listed or any(_is_own(each) and each.kind != "timeout" for each in off.handles)
        )

    async def is_back() -> bool:
        nonlocal after
        after = await holdings(instance, plugin)
        return set(before.lasting) <= set(after.listed)

    await until(has_let_go, SETTLE_SECONDS)
    switch = await controls.switch_plugin(instance, plugin, on=True)
    await until(is_back, 0 if switch.reason else instance.timeouts.boot / 6)
    failure, declined = (switch.reason, "") if switch.failed else ("", switch.reason)
    return Reload(before, off, after, failure, declined, restless)


def _is_own(handle: Handle) -> bool:
    return not (handle.is_library or handle.at_import or handle.in_live_scope)


async def _fire_timers(instance: Instance, plugin: str) -> list[Handle]:
    """Run each timer that is left at once, which shows whether it stops by itself. Gives those that set another."""
    held, guard = await holdings(instance, plugin), instance.guard
    timers = [each for each in held.handles if _is_own(each) and (each.kind == "interval" or each.may_loop)]
    if not timers or held.is_running or guard.unguarded():
        return []
    async with guard.on():
        await asyncio.gather(*(observer.ask(instance, "fire", type(None), id=str(timer.id)) for timer in timers))
    newest = max(each.id for each in held.handles)
    set_anew = {each.origin for each in (await holdings(instance, plugin)).handles if each.id > newest}
    return [timer for timer in timers if timer.origin in set_anew]
