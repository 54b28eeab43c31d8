"""Give the plugin's settings other values, and read them back."""

import contextlib
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from harness.checks import judge
from harness.drivers.exercise import settings
from harness.drivers.host import controls
from harness.evidence.calls import Call, Input
from harness.steps.calls.examiner import Examiner
from harness.steps.calls.inventory import own_settings
from harness.steps.calls.kinds.route import with_method
from harness.steps.context import Context
from harness.system.errors import RpcError

HOLDS_SETTINGS = re.compile(r"(settings?|config|prefs|preferences|profile)(\.json)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Change:
    """Of a row's settings or, with a `reading` request and the `method` that saves there, of those behind a route.

    A route that answers with more than its settings has them `under` a key. It may take them back `wrapped` in it.
    """

    where: str
    before: dict[str, Any]
    patch: dict[str, Any]
    reading: Input | None = None
    method: str = ""
    under: str = ""
    wrapped: bool = False


class SettingsChanger:
    """`changes` are those in force. `skip` names the rows, routes and settings, as ROW.KEY, to leave alone."""

    def __init__(self, context: Context, examiner: Examiner, skip: Collection[str] = ()) -> None:
        self.changes: list[Change] = []
        self._context = context
        self._examiner = examiner
        self._skip = skip

    async def change(self) -> None:
        """Of the routes, it takes those that have answered a plain GET with something that looks like settings."""
        if self._context.rig.guard.unguarded():
            return
        # The first answer has the defaults, to which a lost setting falls back.
        calls = reversed(self._examiner.caller.calls)
        readings = {call.input.value["path"]: call for call in calls if _is_reading(call)}
        of_routes = [await self._change_route(call) for call in readings.values() if _may_hold_settings(call)]
        self._keep([*await self._change_rows(), *filter(None, of_routes)])
        for name in (f"{change.where}.{key}" for change in self.changes for key in change.patch):
            self._context.mark("setting", name, "partly", "changed, but not read after a restart")

    async def renew(self) -> None:
        """A tool or a screen may have undone the changes."""
        self._keep([await self._made(change) for change in self.changes])

    async def restore(self) -> None:
        for change in reversed(self.changes):
            await self._save(change, {key: change.before[key] for key in change.patch if key in change.before})
        self._keep([])

    async def lost(self) -> dict[str, list[str]]:
        """For each changed setting, as WHERE.KEY, how it differs now from what was set."""
        found = {}
        for change in self.changes:
            now = await self.read(change)
            for key, value in change.patch.items():
                found[f"{change.where}.{key}"] = settings.differences({key: value}, now, f"{change.where}: ")
        return found

    async def read(self, change: Change) -> Any:
        if not change.reading:
            return (await controls.settings(self._context.rig)).get(change.where)
        call = await self._send(change.reading)
        value = call.answer.value if call and call.answer.outcome == "answered" else None
        return value.get(change.under) if change.under and isinstance(value, dict) else value

    def _keep(self, changes: list[Change]) -> None:
        self.changes = changes
        self._examiner.history.note_settings({change.where: change.patch for change in changes})

    async def _send(self, given: Input) -> Call | None:
        target = self._examiner.targets.get(given.target)
        is_callable = target and self._examiner.is_worth_sending(given)
        return await self._examiner.examine(target, given) if target and is_callable else None

    async def _change_rows(self) -> list[Change]:
        own, made = await own_settings(self._context), []
        for row in (await self._context.rig.rpc("settings/describe"))["namespaces"] if own else ():
            name = row["ns"]
            patch = settings.changed(row["schema"], row["value"]) if name in own and name not in self._skip else {}
            if not (patch := {key: value for key, value in patch.items() if f"{name}.{key}" not in self._skip}):
                continue
            try:
                await self._save(change := Change(name, row["value"], patch), patch)
            except RpcError as error:
                for key in patch:
                    self._context.mark("setting", f"{name}.{key}", "partly", f"it refused our value: {error.reason}")
            else:
                made.append(change)
        return made

    async def _change_route(self, first: Call) -> Change | None:
        reading, path, answer = first.input, first.input.value["path"], first.answer.value
        under = _key_of_settings(answer)
        before = answer[under] if under else answer
        patch = {key: other for key, value in before.items() if (other := settings.other_value(key, value)) is not None}
        for wrapped in (False, True)[: 1 + bool(under)] if patch else ():
            for method in ("PUT", "POST"):
                if (change := await self._made(Change(path, before, patch, reading, method, under, wrapped))).patch:
                    return change
        return None

    async def _made(self, change: Change) -> Change:
        """Only a change that the plugin itself then shows is one that it must keep."""
        with contextlib.suppress(RpcError):
            await self._save(change, change.patch)
        now = await self.read(change)
        taken = {key: value for key, value in change.patch.items() if not settings.differences({key: value}, now)}
        return replace(change, patch=taken)

    async def _save(self, change: Change, values: dict[str, Any]) -> None:
        if change.reading:
            body = {change.under: change.before | values} if change.wrapped else change.before | values
            await self._send(with_method(change.reading, change.method).putting("/body", body, "guess"))
        elif values:
            await controls.change_settings(self._context.rig, change.where, values)
            self._examiner.history.add({"settings": {change.where: values}})


def _is_reading(call: Call) -> bool:
    value = call.input.value
    return value.get("method") == "GET" and not value.get("query") and call.is_plain and judge.did_its_work(call)


def _may_hold_settings(call: Call) -> bool:
    answer = call.answer.value
    return isinstance(answer, dict) and bool(
        HOLDS_SETTINGS.search(call.input.value["path"]) or _key_of_settings(answer)
    )


def _key_of_settings(answer: dict[str, Any]) -> str:
    return next((key for key, value in answer.items() if HOLDS_SETTINGS.search(key) and isinstance(value, dict)), "")
