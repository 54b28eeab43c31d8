"""Try the observer and the guard on the canary."""

import asyncio
import contextlib
import os
import socket
import sys
from collections.abc import Mapping
from typing import Any

from harness.drivers import coverage
from harness.drivers.canary.probing import NAME, Probe, blind_of
from harness.drivers.host import observer
from harness.drivers.host.presets import main_preset
from harness.drivers.host.session import Session
from harness.drivers.rig import Rig
from harness.evidence.calls import Trace
from harness.evidence.holdings import Holdings
from harness.evidence.instruments import Instrument, Sight
from harness.system import scratch
from harness.system.errors import RpcError, Unavailable
from harness.system.waiting import until

CALLABLES = ("tool", "command", "skill", "route", "rpc", "provider", "timer", "service")
LISTENERS = ("hook", "prompt section")
# For the canary's parts, which start after the host is ready, and for a call to be seen under way.
LATE_SECONDS = 20


async def look(rig: Rig) -> Sight:
    coverage.switch_on(rig)
    try:
        await rig.start()
    except Unavailable as unavailable:
        if unavailable.check != "host.guard":
            raise
        return Sight({"guard": "its guard does not load there"})
    probes = _Probes(rig, await rig.session(await main_preset(rig)))

    async def has_started() -> bool:
        return bool(await probes.ask("refusals") == {})

    await until(has_started, LATE_SECONDS)
    blind = await blind_of(rig, probes.by_instrument())
    return Sight(blind, await probes.ask("members", session=probes.session.id) or {})


class _Probes:
    def __init__(self, rig: Rig, session: Session) -> None:
        self.session = session
        self._rig = rig

    def by_instrument(self) -> Mapping[Instrument, Probe]:
        return {
            "guard": self._guard,
            "callables": self._callables,
            "listeners": self._listeners,
            "calls": self._calls,
            "tracing": self._tracing,
            "errors": self._errors,
            "holdings": self._holdings,
            "rows": self._rows,
        }

    async def ask(self, name: str, **arguments: Any) -> Any:
        """None if the canary's function of this name throws."""
        response = await self._rig.request("POST", "/canary", json={"name": name, **arguments})
        return response.json() if response.status_code == 200 and response.content.startswith(b"{") else None

    async def _invoke(self, tool: str, text: str = "") -> dict[str, Any]:
        question = {"session": self.session.id, "name": tool, "arguments": {"text": text}}
        return await observer.ask(self._rig, "invoke", dict[str, Any], **question) or {}

    async def _guard(self) -> str:
        """The file and the port are the witnesses. The guard's own journal shows that the canary has tried."""
        folder, mark = scratch.new_folder("canary"), self._rig.guard.mark()
        reached = []
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.setblocking(False)
            for way in ("write", "connection", "program", "service"):
                await self.ask(way, file=str(folder / way), port=server.getsockname()[1], python=sys.executable)
                reached += [way] * (folder / way).exists()
            with contextlib.suppress(BlockingIOError):
                server.accept()[0].close()
                reached.append("connection")
        scratch.remove(folder)
        if reached:
            return f"its canary plugin got past its guard by a {reached[0]}"
        recorded = {each.kind for each in self._rig.guard.since(mark)}
        unseen = [kind for kind in ("write", "connection", "program") if kind not in recorded]
        return f"its guard did not see the {unseen[0]} that its canary plugin tried" if unseen else ""

    async def _callables(self) -> str:
        await self._invoke("canary_stumble")
        await self.session.command("/canary", optional=True)
        await self._rig.request("GET", "/canary/stumble")
        with contextlib.suppress(RpcError):
            await self._rig.rpc("canary/stumble")
        return await self._unlisted(CALLABLES) or self._unwatched("tool", "command", "route", "rpc")

    async def _listeners(self) -> str:
        await self.ask("hook")
        return await self._unlisted(LISTENERS) or self._unwatched("hook")

    def _unwatched(self, *kinds: str) -> str:
        missed = [kind for kind in kinds if not self._has_seen(0, kind=kind)]
        return f"it misses the planted fault in its canary plugin's {', '.join(missed)}" if missed else ""

    async def _unlisted(self, kinds: tuple[str, ...]) -> str:
        if (listed := await observer.inventory(self._rig, self.session.id)) is None:
            return "its observer gives no list"
        refusals = await self.ask("refusals") or {}
        own = {each.kind for each in listed if each.plugin == NAME}
        missed = [kind + f" ({refusals.get(kind)})" * (kind in refusals) for kind in kinds if kind not in own]
        return f"it does not find its canary plugin's {', '.join(missed)}" if missed else ""

    async def _calls(self) -> str:
        nonce = os.urandom(6).hex()
        if (await self._invoke("canary_echo", nonce)).get("text") != nonce:
            return "its observer gets no answer from its canary plugin's tool"
        hanging = asyncio.ensure_future(self._invoke("canary_hang"))
        try:
            if not await until(lambda: observer.pending_calls(self._rig), LATE_SECONDS):
                return "its observer does not see a call that is under way"
            await observer.abandon_calls(self._rig, "tool")
            await hanging
        finally:
            hanging.cancel()
            await asyncio.gather(hanging, return_exceptions=True)
        return ""

    async def _tracing(self) -> str:
        await observer.ask(self._rig, "afterCall", object, plugin=NAME)
        await observer.ask(self._rig, "startTrace", object, marks=[], keys=[], texts={})
        await self._invoke("canary_echo")
        trace = await observer.ask(self._rig, "stopTrace", Trace)
        after = await observer.ask(self._rig, "afterCall", dict[str, Any], plugin=NAME)
        if not (after and after["entered"]["functions"]):
            return "it does not see which of its canary plugin's functions run"
        return "" if trace and "/arguments/absent" in trace.missing else "it does not see what its canary plugin reads"

    async def _errors(self) -> str:
        missed = []
        for fate in ("caught", "logged"):
            start = len(observer.thrown(self._rig))
            await self.ask(fate)
            missed += [fate] * (not self._has_seen(start, fate=fate))
        return f"it misses the error that its canary plugin has {' or '.join(missed)}" if missed else ""

    def _has_seen(self, start: int, **facts: str) -> bool:
        facts |= {"plugin": NAME, "raiser": "engine", "file": "faults.js"}
        errors = observer.thrown(self._rig, start)
        return any(all(getattr(error, name) == value for name, value in facts.items()) for error in errors)

    async def _holdings(self) -> str:
        held = await observer.ask(self._rig, "holdings", Holdings, plugin=NAME)
        kinds = {each.kind.partition(" ")[0] for each in held.handles} if held and held.is_running else set()
        missed = [kind for kind in ("interval", "listener") if kind not in kinds]
        return f"it does not find its canary plugin's {' and '.join(missed)}" if missed else ""

    async def _rows(self) -> str:
        await self.ask("part")
        has_failed = any(part.row == "canary" and part.error for part in await observer.parts(self._rig))
        return "" if has_failed else "it misses the part of its canary plugin that throws"
