"""One isolated home, the host that runs in it now, and the scripted model behind that host."""

import contextlib
import itertools
import socket
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from harness.drivers.host import sandbox
from harness.drivers.host.builds import Build
from harness.drivers.host.guard import Guard
from harness.drivers.host.home import GUARD_ROW, OBSERVER_ROW, Home
from harness.drivers.host.server import Host, row_states
from harness.drivers.host.stopping import stoppable
from harness.drivers.llm.model import ScriptedModel
from harness.evidence.boot import RowState
from harness.evidence.plugin_host import Registry
from harness.evidence.store import Store
from harness.session_log.values import Row
from harness.system import process, scratch
from harness.system.errors import Halt, RpcError, Unavailable
from harness.system.waiting import Timeouts

if TYPE_CHECKING:
    import httpx

ASKS_FOR_LOGIN = ("http-302", "http-303", "http-307", "http-401", "http-403")
OWN_LOGIN = "dsh-e2e cannot pass a login of a plugin's own. Switch it off under `rows` or `patch` in dsh-e2e.yaml"


class Instance:
    host: Host

    def __init__(self, build: Build, timeouts: Timeouts | None = None) -> None:
        self.build = build
        self.timeouts = timeouts or Timeouts()
        self.home = Home(scratch.new_folder("rig"))
        self.store = Store(self.home.root / "evidence")
        self.extra_env: dict[str, str] = {}
        # Whether the host starts with the observer, our row that reads what no RPC tells.
        self.observed = False
        # A trial has its own record of the page, and saves the cost of Playwright's trace.
        self.traces_pages = True
        self.debugged = False
        self.starts = 0
        # A folder in which installs are kept for later runs, with the plugin's own files to be replaced.
        self.kept_installs: Path | None = None
        self.reuses_installs = False
        # The commands of the processes that have outlived a stop, and the tools that the host had before the latest.
        self.survivors: list[str] = []
        self.tools_at_stop: Registry | None = None
        self.cleanup = contextlib.AsyncExitStack()
        self._listener = self.cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
        self._serving = False
        self.model_port: int = self._listener.getsockname()[1]
        self.model = ScriptedModel(self.store, f"http://127.0.0.1:{self.model_port}", self.latest_rows)
        self.guard = Guard(self.home, self.store, self.cleanup)
        self.guard.admit(self.model_port)

    @property
    def started(self) -> bool:
        return hasattr(self, "host")

    @property
    def running(self) -> bool:
        return self.started and self.host.running

    @property
    def env(self) -> dict[str, str]:
        model = {"DEEPSEEK_BASE_URL": self.model.url("host"), "DEEPSEEK_API_KEY": self.model.key}
        return self.home.env(self.build) | model | self.extra_env

    async def serve_model(self) -> None:
        if not self._serving:
            from harness.drivers.llm.server import serve

            self.cleanup.push_async_callback((await serve(self.model, self._listener)).cleanup)
            self._serving = True

    async def start(self) -> None:
        self.store.event(f"start dsh {self.build.version}")
        self.starts += 1
        self.model.end_turns()
        await self.guard.before_start()
        self.host = Host(await self._next_process(), self.build.dead_rows)
        await self.serve_model()
        await self.host.wait_until_ready(self.timeouts.boot)
        self.guard.after_start(urlsplit(self.host.launch_url).port or 0)

    async def _next_process(self) -> process.Process:
        return await self.launch()

    async def launch(self, entries: Sequence[Mapping[str, Any]] = ()) -> process.Process:
        """Start `dsh web` with these further entries in our patch."""
        patch = self.home.patch_arguments(self.build, entries, observed=self.observed, debugged=self.debugged)
        command = [*self.build.command, "web", *patch, "--no-open", "--port", "0"]
        log = self.store.folder / "host.log"
        env, ask_to_end = stoppable(self.home.guarded(self.env) if self.observed else self.env, self.home.root)
        self.guard.before_launch()
        folder = self.home.start_folder
        return await process.Process.start(command, env=env, cwd=folder, log=log, ask_to_end=ask_to_end)

    async def stop(self, *, linger: float = 0) -> None:
        """End the host as a user would. What outlives it by `linger` seconds is in `host.process.survivors`."""
        self.store.event("stop the host")
        await self.host.end(kill=False, linger=linger)
        self.host.process.survivors[:] = itertools.filterfalse(sandbox.is_own, self.host.process.survivors)
        self.survivors += self.host.process.survivors if linger else []

    async def kill(self) -> None:
        self.store.event("kill the host")
        await self.host.end(kill=True)

    async def restart(self) -> None:
        """Stop the host, unless it has already ended, and start it again on the same home."""
        await self.stop()
        await self.start()

    async def close(self) -> None:
        """End every process. The folders stay until `discard`, as evidence."""
        async with self.cleanup:
            if self.started:
                await self.host.end(kill=True)

    def discard(self) -> None:
        scratch.remove(self.home.root)

    async def command(self, *arguments: str, env: Mapping[str, str] | None = None) -> process.Finished:
        """Run `dsh ARGUMENTS` in this home."""
        command = [*self.build.command, *arguments]
        return await process.run(command, env={**self.env, **(env or {})}, cwd=self.home.workspace, timeout=300)

    async def create_profile(self) -> None:
        """The host makes the profile's folder with any command."""
        done = await self.command("web", "--dump-config")
        if not self.home.profile.exists():
            raise Halt(
                "boot.ready", f"the host made no profile. It exited with code {done.code}:\n{done.output[-1000:]}"
            )

    async def rpc(self, method: str, arguments: Mapping[str, Any] | None = None, *, check: str = "host.rpc") -> Any:
        """Give the RPC's value, or raise RpcError. `check` is what fails if nobody catches that."""
        try:
            reply = self.host.client.rpc(method, dict(arguments or {}))
            return await self.host.guard(reply, "turn.host_alive", f"the answer to {method}", self.timeouts.turn)
        except RpcError as error:
            error.check = check
            raise

    async def open_workspace(self) -> str | None:
        """Add the workspace to the host's list, and give its id. A host that needs a repair for that has no list."""
        with contextlib.suppress(RpcError):
            opened = await self.rpc("workspace/create", {"request": {"path": str(self.home.workspace)}})
            return str(opened["workspace"]["workspaceId"])
        return None

    async def request(self, method: str, path: str, **options: Any) -> "httpx.Response":
        """Ask one of the host's routes, logged in. The options are those of httpx."""
        response = self.host.client.http.request(method, path, **options)
        return await self.host.guard(response, "turn.host_alive", f"the answer to {method} {path}", self.timeouts.turn)

    async def latest_rows(self, session: str) -> list[Row]:
        """The end of a session's log as the host has it in memory, or nothing if the host cannot tell."""
        if not self.running or not self.host.was_ready:
            return []
        try:
            return await self.host.guard(self.host.client.rows(session), "turn.ends", "rows", self.timeouts.turn)
        except Halt:
            return []

    async def rows(self) -> list[RowState]:
        try:
            rows = row_states(await self.rpc("pluginInventory/list"), self.host.process.lines)
        except RpcError as error:
            if error.code in ASKS_FOR_LOGIN:
                cause = f"the host asks for more than its own login\n{error}"
                raise Unavailable("host.rpc", cause, OWN_LOGIN) from None
            # One RPC definition that the host refuses takes all the others with it, and only the log says which.
            error.args = ("\n".join([str(error), *self.host.idle_rows()]),)
            raise
        return [row for row in rows if row.id not in (OBSERVER_ROW, GUARD_ROW)]

    async def presets(self) -> list[str]:
        return [preset["id"] for preset in (await self.rpc("agentPresets/list"))["presets"]]
