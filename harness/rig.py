"""One isolated home with its host, model and browser."""

import contextlib
import shutil
import socket
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness import process, scratch
from harness.errors import Halt, RpcError
from harness.evidence.boot import RowState
from harness.evidence.store import Store
from harness.host import packages
from harness.host.builds import Build
from harness.host.home import Home, write_files
from harness.host.profile import Profile
from harness.host.server import Host, row_states
from harness.host.session import Session
from harness.llm.model import ScriptedModel
from harness.placeholders import fill
from harness.redaction import keep_secrets_in
from harness.waiting import Timeouts

if TYPE_CHECKING:
    import httpx

    from harness.acp.engine import Engine
    from harness.evidence.plugin_package import Package
    from harness.ui.chromium import Browser
    from harness.ui.page import DshPage
    from harness.witness.server import Transport, Witness


class Rig:
    """Use as `await rig.prepare()`, `await rig.start()`, and in the end `await rig.close()`."""

    host: Host
    # Only if the profile names ${engine.command} or ${engine.args}.
    engine: "Engine"
    # Only if it names ${witness.url} or the like.
    own_witness: "Witness"

    def __init__(
        self,
        build: Build,
        profile: Profile | None = None,
        *,
        timeouts: Timeouts | None = None,
        browser: "Browser | None" = None,
    ) -> None:
        self.build = build
        self.profile = profile or Profile()
        self.timeouts = timeouts or Timeouts()
        self.home = Home(scratch.new_folder("rig"))
        self.store = Store(self.home.root / "evidence")
        self.sessions: list[Session] = []
        self.placeholders: dict[str, Any] = {"home": str(self.home.dsh), "workspace": str(self.home.workspace)}
        # Once set, the home no longer equals its profile, so no other test may share it.
        self.altered = False
        self.cleanup = contextlib.AsyncExitStack()
        self._browser = browser
        self._pages = contextlib.AsyncExitStack()
        self._listener = self.cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
        self._serving = False
        self.model = ScriptedModel(self.store, f"http://127.0.0.1:{self._listener.getsockname()[1]}")

    @property
    def running(self) -> bool:
        return hasattr(self, "host") and self.host.running

    @property
    def env(self) -> dict[str, str]:
        model = {"DEEPSEEK_BASE_URL": self.model.url("host"), "DEEPSEEK_API_KEY": self.model.key}
        extra: dict[str, str] = fill(self.profile.env, self.placeholders)
        return self.home.env(self.build) | model | extra

    async def prepare(self) -> None:
        """Fill the home from the profile."""
        profile = self.profile
        keep_secrets_in([profile.env, profile.rows, profile.patch, profile.files, profile.workspace])
        if "${engine." in profile.key():
            await self.prepare_engine(profile.engine or "scripted")
        if "${witness." in profile.key():
            self.own_witness = await self.witness(
                "http" if "${witness.url}" in profile.key() else "stdio", name="witness"
            )
            keys = ("url", "token", "headers", "command", "args", "env")
            self.placeholders |= {f"witness.{key}": getattr(self.own_witness, key) for key in keys}
        await packages.provide(self, profile.plugins)
        write_files(self.home.dsh, fill(profile.files, self.placeholders))
        write_files(self.home.workspace, fill(profile.workspace, self.placeholders))
        if entries := profile.patch_entries():
            self.home.write_patch(fill(entries, self.placeholders))

    async def prepare_engine(self, spec: str) -> None:
        from harness.acp.engine import Engine
        from harness.acp.recipe import choose

        self.engine = await Engine.prepare(self, choose(spec))
        self.placeholders |= {"engine.command": self.engine.command, "engine.args": self.engine.args}

    async def witness(self, transport: "Transport" = "stdio", **options: Any) -> "Witness":
        """Start an MCP witness that lives as long as this rig. The options are those of `Witness.serve`."""
        from harness.witness.server import Witness

        return await self.cleanup.enter_async_context(Witness.serve(self.store, transport, **options))

    async def serve_model(self) -> None:
        if not self._serving:
            from harness.llm.server import serve

            self.cleanup.push_async_callback((await serve(self.model, self._listener)).cleanup)
            self._serving = True

    async def start(self) -> None:
        self.store.event(f"start dsh {self.build.version}")
        command = [*self.build.command, "web", *self.home.repair_arguments(self.build), "--no-open", "--port", "0"]
        log = self.store.folder / "host.log"
        self.host = Host(await process.Process.start(command, env=self.env, cwd=self.home.workspace, log=log))
        await self.serve_model()
        await self.host.wait_until_ready(self.timeouts.boot)

    async def stop(self, *, linger: float = 0) -> None:
        """End the host as a user would. What outlives it by `linger` seconds is in `host.process.survivors`."""
        self.store.event("stop the host")
        await self.host.end(kill=False, linger=linger)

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
            try:
                await self.close_pages()
            finally:
                if hasattr(self, "host"):
                    await self.host.end(kill=True)

    def discard(self) -> None:
        scratch.remove(self.home.root)

    async def command(self, *arguments: str, env: Mapping[str, str] | None = None) -> process.Finished:
        """Run `dsh ARGUMENTS` in this home."""
        command = [*self.build.command, *arguments]
        return await process.run(command, env={**self.env, **(env or {})}, cwd=self.home.workspace, timeout=300)

    async def add_plugin(self, source: "str | Path | Package") -> str:
        """Pack a folder, tarball or npm spec, install it with `dsh plugin add`, and give its name."""
        self.altered = True
        return await packages.add(self, source)

    async def remove_plugin(self, name: str) -> None:
        self.altered = True
        await packages.remove(self, name)

    def edit_patch(self, entries: Sequence[Mapping[str, Any]] | str) -> None:
        """Replace the profile's cordis.patch.yml, which a running host reloads."""
        self.altered = True
        self.store.event("edit the patch")
        self.home.write_patch(fill(entries, self.placeholders))

    async def rpc(self, method: str, arguments: Mapping[str, Any] | None = None, *, check: str = "host.rpc") -> Any:
        """Give the RPC's value, or raise RpcError. `check` is what fails if nobody catches that."""
        try:
            reply = self.host.client.rpc(method, dict(arguments or {}))
            return await self.host.guard(reply, "turn.host_alive", f"the answer to {method}", self.timeouts.turn)
        except RpcError as error:
            error.check = check
            raise

    async def request(self, method: str, path: str, **options: Any) -> "httpx.Response":
        """Ask one of the host's routes, logged in. The options are those of httpx."""
        response = self.host.client.http.request(method, path, **options)
        return await self.host.guard(response, "turn.host_alive", f"the answer to {method} {path}", self.timeouts.turn)

    async def rows(self) -> list[RowState]:
        return row_states(await self.rpc("pluginInventory/list"), self.host.process.lines)

    async def presets(self) -> list[str]:
        return [preset["id"] for preset in (await self.rpc("agentPresets/list"))["presets"]]

    async def session(self, preset: str = "standard") -> Session:
        request = {"cwd": str(self.home.workspace), "agentPreset": preset}
        created = await self.rpc("session/create", {"request": request}, check="tools.preset")
        self.store.event(f"create {created['sessionId']} with {preset}")
        return self.adopt(created["sessionId"])

    def adopt(self, session_id: str) -> Session:
        """Take up a session that the page or a plugin made."""
        if not (session := next((known for known in self.sessions if known.id == session_id), None)):
            self.sessions.append(session := Session(self, session_id))
        return session

    async def explain_refusal(self, session: Session) -> str:
        """The reason that the export route hides. Only a host that has to read the log from disk gives it."""
        if reason := await session.history_error():
            return reason
        if not (log := session.log_path):
            return ""
        # The session is live, so show this host a copy that is not.
        cold = Rig(self.build, timeouts=self.timeouts)
        try:
            copy = cold.home.dsh / log.relative_to(self.home.dsh)
            copy.parent.mkdir(parents=True)
            shutil.copyfile(log, copy)
            await cold.start()
            return (await cold.adopt(session.id).history_error()).replace(str(copy), str(log))
        except Halt:
            return ""
        finally:
            await cold.close()
            cold.discard()

    @property
    def browser(self) -> "Browser":
        from harness.ui.chromium import Browser

        if self._browser is None:
            self._browser = Browser()
            self.cleanup.push_async_callback(self._browser.close)
        return self._browser

    async def page(self, *, language: str = "en", dark: bool = False, wait: bool = True) -> "DshPage":
        """Open the web UI in Chromium. With `wait`, fail unless it becomes usable."""
        from harness.ui.older_page import OlderPage
        from harness.ui.page import DshPage

        kind = OlderPage if self.build.has_older_page else DshPage
        page = await kind.create(self, self.browser, language=language, dark=dark)
        self._pages.push_async_callback(page.close)
        await page.load(wait=wait)
        return page

    async def close_pages(self) -> None:
        await self._pages.aclose()
