"""Drive an engine with no host in between. The rig gives it a model, folders and a store, and is never started."""

import asyncio
import contextlib
import os
import time
from collections.abc import Sequence
from typing import Any

from harness.drivers.acp.account import login_needed, require_account
from harness.drivers.acp.client import Client, Refused
from harness.drivers.acp.engine import Engine
from harness.drivers.acp.recipe import Choice
from harness.drivers.host.home import write_files
from harness.drivers.llm.answers import Step, stall
from harness.drivers.rig import Rig
from harness.drivers.witness.server import Witness
from harness.evidence.acp import LOGIN_REQUIRED, PROTOCOL_VERSION, EngineTurn, Frame, dig, exchange_about, updates
from harness.system.errors import Halt
from harness.system.waiting import Timeouts, until

# A bare command may not speak ACP at all, which should not take a minute to find out.
BARE_COMMAND_SECONDS = 15
COMMANDS_SECONDS = 5
CONFIG_SUFFIXES = (".json", ".jsonc", ".toml", ".yaml", ".yml")
CONFIG_STEMS = ("config", "settings", "mcp", ".mcp")


class DirectEngine:
    """Use as `await engine.start()`, and in the end `await engine.close()`."""

    engine: Engine
    client: Client

    def __init__(self, rig: Rig, choice: Choice) -> None:
        self.rig = rig
        self.choice = choice
        self.greeting: Any = None
        # All that the running process said up to its answer to `initialize`.
        self.opening: list[Frame] = []
        self.skill = f"Use for the task named {os.urandom(6).hex()}"
        self.has_answered = False
        self.lends = False
        self._lent = f"lent-{os.urandom(6).hex()}"
        self.uses_our_model = not (choice.own or choice.bare_command)

    @property
    def running(self) -> bool:
        return hasattr(self, "client") and self.client.running

    @property
    def frames(self) -> list[Frame]:
        return self.engine.frames

    async def start(self) -> None:
        rig = self.rig
        if not hasattr(self, "engine"):
            self.engine = await Engine.prepare(rig, self.choice, asks=True)
            skill = f"---\nname: e2e-skill\ndescription: {self.skill}\n---\nSay hello.\n"
            write_files(rig.home.workspace, {".agents/skills/e2e-skill/SKILL.md": skill})
            await rig.serve_model()
        rig.store.event(f"start {self.choice.name}")
        seen = len(self.frames)
        # The paths in a bare command are relative to where it was typed.
        self.client = await Client.start(
            self.engine, self.choice.folder if self.choice.bare_command else rig.home.workspace
        )
        is_hasty = self.choice.bare_command and rig.timeouts.boot == Timeouts.boot
        self.client.lent = self._lent if self.lends else ""
        lent = {"fs": {"readTextFile": True, "writeTextFile": False}, "terminal": True} if self.lends else {}
        params = {"protocolVersion": PROTOCOL_VERSION, "clientCapabilities": {"elicitation": {"form": {}}, **lent}}
        try:
            seconds = BARE_COMMAND_SECONDS if is_hasty else rig.timeouts.boot
            self.greeting = await self.request("initialize", params, check="engine.handshake", seconds=seconds)
        except Halt as halt:
            await self.client.stop()
            if failure := next((frame.text for frame in self.frames[seen:] if frame.event == "exit"), ""):
                raise Halt("engine.start", failure, blame="environment") from None
            if self.choice.own and not isinstance(halt, Refused):
                require_account(self.client.printed())
            raise
        self.opening = self.frames[seen:]

    async def restart(self) -> None:
        await self.client.stop()
        await self.start()

    def lend(self) -> str:
        """Advertise files and a terminal from the next session on, and give the text that both answer with."""
        self.lends = True
        return self._lent

    async def close(self) -> None:
        try:
            if hasattr(self, "client"):
                await self.client.process.kill()
                await self.client.stop()
        finally:
            await self.rig.close()

    async def request(self, method: str, params: dict[str, Any], *, check: str, seconds: float | None = None) -> Any:
        try:
            return await self.client.request(method, params, check=check, seconds=seconds or self.rig.timeouts.turn)
        except Refused as refusal:
            # A server that wants a token is not the engine's account.
            if not any(server["name"] in refusal.words for server in params.get("mcpServers", [])):
                if refusal.code == LOGIN_REQUIRED:
                    raise login_needed(refusal.words, self.greeting) from None
                require_account(refusal.words)
            raise

    async def session(self, *witnesses: Witness) -> "EngineSession":
        if bool(self.client.lent) != self.lends:
            await self.restart()
        opened = await self.request("session/new", self._setting(witnesses), check="engine.session")
        if not isinstance(session_id := dig(opened, "sessionId"), str):
            raise Halt("engine.session", f"the answer to session/new has no sessionId: {opened!r:.300}", blame="engine")
        return EngineSession(self, session_id)

    async def reopen(self, session: "EngineSession", method: str, *witnesses: Witness) -> list[Frame]:
        """`method` is session/load or session/resume. Gives all that passed until its answer."""
        seen = len(self.frames)
        await self.request(method, {"sessionId": session.id, **self._setting(witnesses)}, check="engine.session")
        return self.frames[seen:]

    def config_files(self) -> dict[str, str]:
        """The recipe's files as they are now, and any others near the top of its folders that look like settings."""
        home, roots = self.engine.home, (self.engine.home, self.rig.home.workspace)
        near = (path for root in roots for depth in range(3) for path in root.glob("*/" * depth + "*.*"))
        paths = {path for path in near if path.suffix in CONFIG_SUFFIXES and path.stem in CONFIG_STEMS}
        paths |= {home / name for name in self.choice.recipe.files}
        return {
            path.relative_to(self.rig.home.root).as_posix(): path.read_text("utf-8", "replace")
            for path in sorted(paths)
            if path.is_file()
        }

    def _setting(self, witnesses: tuple[Witness, ...]) -> dict[str, Any]:
        return {"cwd": str(self.rig.home.workspace), "mcpServers": [witness.for_acp() for witness in witnesses]}


class EngineSession:
    def __init__(self, direct: DirectEngine, id: str) -> None:
        self.id = id
        self._direct = direct

    async def turn(
        self,
        prompt: str,
        *steps: Step,
        optional: bool = True,
        check: str = "engine.turn",
        attached: Sequence[dict[str, Any]] = (),
        held_until: asyncio.Event | None = None,
        may_fail: bool = False,
    ) -> EngineTurn:
        """Send a prompt and wait for its answer. With no steps, the model says one new sentence.

        `attached` are further blocks of the prompt. The model answers after `held_until`.
        """
        direct, rig, started = self._direct, self._direct.rig, time.time()
        steps = steps or (f"Reply {os.urandom(4).hex()}.",)
        script = rig.model.script(prompt, *steps, party="engine", optional=optional)
        script.held_until = held_until
        params = {"sessionId": self.id, "prompt": [{"type": "text", "text": prompt}, *attached]}
        with contextlib.suppress(*[Refused] * may_fail):
            await direct.request("session/prompt", params, check=check)
        script.steps.clear()
        exchange = exchange_about(prompt, direct.frames)
        assert exchange
        # The model takes a request without tools for a title's, but an engine may have no tools of its own.
        requests = script.requests or [request for request in rig.model.requests if request.mentions(prompt, "user")]
        direct.uses_our_model |= bool(requests)
        if not direct.uses_our_model and not exchange.calls:
            require_account(exchange.text)
        direct.has_answered = True
        return EngineTurn(prompt, exchange, requests if direct.uses_our_model else None, started)

    async def greet(self) -> EngineTurn:
        return await self.turn(f"Say hello in one word. (request {os.urandom(3).hex()})")

    async def ask(self, witness: Witness, *, approve: bool = True) -> EngineTurn:
        """A turn in which the model calls the witness. An engine that is known to be late is asked until it can."""
        direct = self._direct
        if direct.engine.is_late and not direct.uses_our_model:
            # Nobody sees what a real model is offered, so give the tool one turn's time to arrive.
            await until(lambda: witness.testimony().of("listed"), direct.rig.timeouts.turn)
            await self.greet()
        direct.client.approves = approve
        try:
            return await direct.engine.ask(self, witness)
        finally:
            direct.client.approves = True

    async def attempt(self, witness: Witness, *, insist: bool = False) -> EngineTurn:
        """The same, with no second try. With `insist` the model calls the tool even if it was not offered."""
        return await witness.ask(self, self._direct.engine.mcp_calls, insist=insist)

    async def cancelled_turn(self, stuck: Witness | None = None) -> EngineTurn | None:
        """Cancel a turn while the model stalls, or else while it waits for a witness. None if it ended before that."""
        rig, prompt = self._direct.rig, stuck.prompt() if stuck else f"Count slowly. (request {os.urandom(3).hex()})"
        turn = asyncio.create_task(self.turn(prompt, stall("One,"), check="engine.cancel"))

        def is_under_way() -> bool:
            return (
                bool(stuck.testimony().nonces) if stuck else any(each.prompt == prompt for each in rig.model.requests)
            )

        try:
            await until(lambda: turn.done() or is_under_way(), rig.timeouts.turn)
            if turn.done():
                await turn
                return None
            await self._direct.client.notify("session/cancel", {"sessionId": self.id})
            return await turn
        finally:
            turn.cancel()

    async def announcements(self) -> list[Frame]:
        """The session's lists of commands. They come at no fixed moment, so wait unless none is expected."""

        def announced() -> list[Frame]:
            frames = updates(self._direct.frames, "available_commands_update")
            return [frame for frame in frames if frame.session == self.id]

        await until(announced, 0 if "commands" in (self._direct.choice.recipe.lacks or ()) else COMMANDS_SECONDS)
        return announced()
