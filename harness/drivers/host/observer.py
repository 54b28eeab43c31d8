"""Ask the observer, our row in the host, and read the journals that it keeps."""

import weakref
from collections.abc import Awaitable, Callable
from typing import TypeVar

import msgspec

from harness.drivers.host.home import OBSERVER_ROUTE
from harness.drivers.host.instance import Instance
from harness.evidence.contribution import Logged, PendingCall, Registered, Thrown, Use
from harness.evidence.plugin_host import Part, Registry

T = TypeVar("T")
# What a plugin logged this shortly before or after an error is shown with it.
LOG_SECONDS = 1
MOST_LINES = 5

_taken: weakref.WeakKeyDictionary[Instance, set[str]] = weakref.WeakKeyDictionary()


async def parts(instance: Instance) -> list[Part]:
    return await ask(instance, "parts", list[Part]) or []


async def registry(instance: Instance, session: str = "") -> Registry | None:
    """Without a session, the global tools. None if this host does not let us see them."""
    return await ask(instance, "registry", Registry, session=session)


async def inventory(instance: Instance, session: str = "") -> list[Registered] | None:
    """What is registered now, with what only this live session has. None if this host does not let us see it."""
    return await ask(instance, "inventory", list[Registered], session=session)


async def pending_calls(instance: Instance) -> list[PendingCall]:
    return await ask(instance, "pending", list[PendingCall]) or []


async def is_idle(instance: Instance, seconds: float) -> bool:
    """Whether the host has no work under way, and no timer set for this long or less. False if it cannot tell."""
    return await ask(instance, "unfinished", list[str], seconds=str(seconds)) == []


async def abandon_calls(instance: Instance, kind: str) -> None:
    """Make the host believe that the plugins' pending calls have failed, so that their turns end."""
    await ask(instance, "abandon", type(None), kind=kind)


async def thrown_during(instance: Instance, work: Awaitable[object]) -> list[Thrown]:
    """Also what the plugins catch themselves. It slows the host."""
    await ask(instance, "startTracing", type(None))
    await work
    return await ask(instance, "stopTracing", list[Thrown]) or []


async def ask(instance: Instance, about: str, answer: type[T], **question: str) -> T | None:
    response = await instance.request("GET", OBSERVER_ROUTE, params={"about": about, **question})
    try:
        return msgspec.json.decode(response.content, type=answer)
    except msgspec.DecodeError:
        return None


async def swallowed(instance: Instance) -> list[Thrown]:
    """The plugins' programming errors that nobody has taken yet, one for each place. The host need not be alive."""
    errors = [error for error in take_errors(instance) if error.is_programming_error]
    return list({(error.plugin, error.place or error.error): error for error in reversed(errors)}.values())[::-1]


def take_errors(instance: Instance, wanted: Callable[[Thrown], bool] = lambda _: True) -> list[Thrown]:
    """What the plugins threw since the last look, refusals too. Whoever takes an error judges it."""
    taken = _taken.setdefault(instance, set())
    errors = [each for each in instance.store.read("plugin-errors", Thrown) if each.id not in taken and wanted(each)]
    taken.update(error.id for error in errors)
    lines = logged(instance) if errors else []
    for error in errors:
        near = (line for line in lines if line.plugin == error.plugin and abs(line.time - error.time) < LOG_SECONDS)
        error.logged = list(dict.fromkeys(f"{line.level}: {line.text}" for line in near))[-MOST_LINES:]
    return errors


def logged(instance: Instance) -> list[Logged]:
    return instance.store.read("plugin-log", Logged)


def uses(instance: Instance) -> list[Use]:
    return instance.store.read("plugin-uses", Use)
