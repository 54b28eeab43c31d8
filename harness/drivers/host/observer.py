"""Ask the observer, our row in the host, and read the journals that it keeps."""

from typing import Any, TypeVar

import msgspec

from harness.drivers.host.home import OBSERVER_ROUTE
from harness.drivers.host.instance import Instance
from harness.evidence.contribution import Callback, Catalogue, Logged, PendingCall, Registered, Thrown, Use
from harness.evidence.instruments import OwnFailure
from harness.evidence.page import PageEvent
from harness.evidence.plugin_host import Part, Registry

T = TypeVar("T")
# What a plugin logged this shortly before or after an error is shown with it.
LOG_SECONDS = 1
MOST_LINES = 5
MOST_SEARCHED = 200


async def parts(instance: Instance) -> list[Part]:
    return await ask(instance, "parts", list[Part]) or []


async def registry(instance: Instance, session: str = "") -> Registry | None:
    """Without a session, the global tools. None if this host does not let us see them."""
    return await ask(instance, "registry", Registry, session=session)


async def inventory(instance: Instance, session: str = "") -> list[Registered] | None:
    """What is registered now, with what only this live session has. None if this host does not let us see it."""
    return await ask(instance, "inventory", list[Registered], session=session)


async def callbacks(instance: Instance, plugin: str) -> list[Callback]:
    """Also those that are no longer registered."""
    return await ask(instance, "callbacks", list[Callback], plugin=plugin) or []


async def catalogue(instance: Instance) -> Catalogue | None:
    return await ask(instance, "catalogue", Catalogue)


async def pending_calls(instance: Instance) -> list[PendingCall]:
    return await ask(instance, "pending", list[PendingCall]) or []


async def is_idle(instance: Instance, seconds: float) -> bool:
    """Whether the host has no work under way, and no timer set for this long or less. False if it cannot tell."""
    return await ask(instance, "unfinished", list[str], seconds=str(seconds)) == []


async def abandon_calls(instance: Instance, kind: str) -> None:
    """Make the host believe that the plugins' pending calls have failed, so that their turns end."""
    await ask(instance, "abandon", type(None), kind=kind)


async def ask(instance: Instance, about: str, answer: type[T], **question: Any) -> T | None:
    """None if the observer gives no such answer on this host."""
    headers = {"x-dsh-e2e-key": instance.home.observer_key}
    response = await instance.request("POST", OBSERVER_ROUTE, json={"about": about, **question}, headers=headers)
    try:
        return msgspec.json.decode(response.content, type=answer)
    except msgspec.DecodeError:
        return None


def thrown(instance: Instance, start: int = 0) -> list[Thrown]:
    """The errors from this index of their journal on. The host need not be alive."""
    errors = instance.store.read("plugin-errors", Thrown, start)
    lines = logged(instance)[-MOST_SEARCHED:] if errors else []
    for error in (each for each in errors if each.fate != "caught"):
        near = (line for line in lines if line.plugin == error.plugin and abs(line.time - error.time) < LOG_SECONDS)
        error.logged = list(dict.fromkeys(f"{line.level}: {line.text}" for line in near))[-MOST_LINES:]
    return errors


def logged(instance: Instance, start: int = 0) -> list[Logged]:
    return instance.store.read("plugin-log", Logged, start)


def own_failures(instance: Instance) -> list[str]:
    """The errors of our own scripts in this host and its pages. Each may have hidden something from us."""
    in_pages = (each.text for each in instance.store.read("page", PageEvent) if each.kind == "own failure")
    return list(
        dict.fromkeys([*(each.error for each in instance.store.read("observer-failures", OwnFailure)), *in_pages])
    )


def uses(instance: Instance, start: int = 0) -> list[Use]:
    return instance.store.read("plugin-uses", Use, start)
