"""Change the plugin's settings, and see that they last."""

import contextlib
import itertools
import re
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from pydantic import Field

from harness.checks import exercise
from harness.drivers.exercise import guesses, routes, settings
from harness.drivers.exercise.caller import Caller, shown
from harness.drivers.host import controls
from harness.evidence.contribution import Registered
from harness.steps.context import Context
from harness.steps.exercise.listing import own_settings
from harness.steps.exercise.state import Exercised, contributed, guarded_caller, judge, session_in
from harness.steps.keys import Texts, one_of
from harness.steps.step import Step
from harness.system.errors import RpcError

HOLDS_SETTINGS = re.compile(r"(settings?|config|prefs|preferences|profile)(\.json)?$", re.IGNORECASE)
MAY_HOLD_SETTINGS = re.compile(rf"{HOLDS_SETTINGS.pattern}|(state|status|data)$", re.IGNORECASE)


@dataclass(frozen=True)
class Change:
    """Of a row's settings or, with a `route` and the `method` that saves there, of those that the plugin keeps.

    A route that answers with more than its settings has them `under` a key. It may take them back `wrapped` in it.
    """

    where: str
    before: dict[str, Any]
    patch: dict[str, Any]
    route: Registered | None = None
    method: str = ""
    under: str = ""
    wrapped: bool = False


@dataclass
class Changes:
    made: list[Change] = field(default_factory=list)


class VarySettings(Step):
    """Give the plugin's settings other values: those of its rows, and those behind a route such as /x/settings."""

    verb = "vary_settings"
    vary_settings: Annotated[
        Literal["change", "renew", "verify", "restore"], one_of("change", "renew", "verify", "restore")
    ]
    """`renew` makes the changes again, as a tool or a screen may have undone them. `verify` fails if one is lost."""
    skip: Texts = Field(default_factory=list)
    """Rows, settings as ROW.KEY, and routes to leave alone."""

    async def take(self, context: Context) -> None:
        caller, changes = await guarded_caller(context), context.state(Changes).made
        match self.vary_settings:
            case "change" if not caller.guard.unguarded():
                changes += [*await self._change_rows(context), *await self._change_routes(context, caller)]
                for name in (f"{change.where}.{key}" for change in changes for key in change.patch):
                    context.mark("setting", name, "partly", "changed, but not read after a restart")
            case "renew":
                changes[:] = [await _made(context, caller, change) for change in changes]
            case "verify":
                for change in changes:
                    await _verify(context, caller, change)
            case "restore":
                while changes:
                    await _undo(context, caller, changes.pop())
        told = [f"{each.where} {shown(each.patch)}" for each in changes if each.patch]
        context.state(Exercised).changed = f"changed settings: {', '.join(told)}" if told else ""

    async def _change_rows(self, context: Context) -> list[Change]:
        own, made = await own_settings(context), []
        for row in (await context.rig.rpc("settings/describe"))["namespaces"] if own else ():
            name = row["ns"]
            patch = settings.changed(row["schema"], row["value"]) if name in own and name not in self.skip else {}
            if not (patch := {key: value for key, value in patch.items() if f"{name}.{key}" not in self.skip}):
                continue
            try:
                await controls.change_settings(context.rig, name, patch)
            except RpcError as error:
                for key in patch:
                    context.mark("setting", f"{name}.{key}", "partly", f"it refused our value: {error.reason}")
            else:
                made.append(Change(name, row["value"], patch))
        return made

    async def _change_routes(self, context: Context, caller: Caller) -> list[Change]:
        listed, made = await contributed(context, await session_in(context, None)), list[Change]()
        sources = (await context.sources()).values()
        for route in (each for each in listed if each.kind == "route" and each.name not in self.skip):
            for path in filter(MAY_HOLD_SETTINGS.search, guesses.paths_under(route, sources)):
                made += filter(None, [await _change_route(context, caller, route, path)])
        return made

    @property
    def alters_host(self) -> bool:
        return True


async def _change_route(context: Context, caller: Caller, route: Registered, path: str) -> Change | None:
    if not isinstance(answer := await read_settings(context, caller, Change(path, {}, {}, route)), dict):
        return None
    under = next((key for key, value in answer.items() if HOLDS_SETTINGS.search(key) and isinstance(value, dict)), "")
    before = answer[under] if under else answer if HOLDS_SETTINGS.search(path) else {}
    patch = {key: other for key, value in before.items() if (other := settings.other_value(key, value)) is not None}
    for wrapped, method in itertools.product({False, bool(under)} if patch else (), ("PUT", "POST")):
        if (change := await _made(context, caller, Change(path, before, patch, route, method, under, wrapped))).patch:
            return change
    return None


async def _made(context: Context, caller: Caller, change: Change) -> Change:
    """Only a change that the plugin itself then shows is one that it must keep."""
    with contextlib.suppress(RpcError):
        await _save(context, caller, change, change.patch)
    now = await read_settings(context, caller, change)
    taken = {key: value for key, value in change.patch.items() if not settings.differences({key: value}, now)}
    return replace(change, patch=taken)


async def _undo(context: Context, caller: Caller, change: Change) -> None:
    await _save(context, caller, change, {key: change.before[key] for key in change.patch if key in change.before})


async def read_settings(context: Context, caller: Caller, change: Change) -> Any:
    if not change.route:
        return (await controls.settings(context.rig)).get(change.where)
    attempt, _, value = await routes.send(caller, "route", routes.Request("GET", change.where))
    judge(context, change.route, [attempt])
    if attempt.outcome != "answered":
        return None
    return value.get(change.under) if change.under and isinstance(value, dict) else value


async def _save(context: Context, caller: Caller, change: Change, values: dict[str, Any]) -> None:
    if not change.route:
        await controls.change_settings(context.rig, change.where, values)
        return
    body = {change.under: change.before | values} if change.wrapped else change.before | values
    request = routes.Request(change.method, change.where, body=body, guessed=[""])
    judge(context, change.route, [(await routes.send(caller, "route", request))[0]])


async def _verify(context: Context, caller: Caller, change: Change) -> None:
    now = await read_settings(context, caller, change)
    lost = {key: settings.differences({key: value}, now, f"{change.where}: ") for key, value in change.patch.items()}
    context.record(exercise.settings_kept([line for lines in lost.values() for line in lines], "after a restart"))
    for key, lines in lost.items():
        reason = "lost after a restart" if lines else "changed, used, and kept after a restart"
        context.mark("setting", f"{change.where}.{key}", "fail" if lines else "ok", reason)
