"""The scripted engine's own tools. Through them a script has it send all that ACP carries."""

import asyncio
from pathlib import Path

from harness.drivers.acp.scripted.outlet import Outlet
from harness.drivers.acp.scripted.peer import INTERNAL_ERROR, Json, RpcError
from harness.drivers.acp.scripted.tools import Tool

POLL_SECONDS = 0.02


class Stopped(Exception):
    """Ends the turn. Its text is the stop reason."""


class OwnTools:
    def __init__(self, outlet: Outlet, cwd: Path) -> None:
        self._outlet = outlet
        self._cwd = cwd
        self._client_files = outlet.capabilities.get("fs") or {}

    def offered(self) -> list[Tool]:
        return [
            Tool("read", "Reads a file of the workspace", "read", self._read),
            Tool("write", "Writes a file of the workspace", "edit", self._write, asks=True),
            Tool("wait", "Waits until cancelled", "other", self._wait),
            Tool("client_write", "Writes a file through the client", "edit", self._client_write),
            Tool("terminal", "Runs a program in a terminal of the client", "execute", self._terminal),
            Tool("update", "Sends these session updates as they are", "other", self._update, is_reported=False),
            Tool("stop", "Ends the turn with this stop reason", "other", self._stop, is_reported=False),
            Tool("fail", "Ends the turn with this error", "other", self._fail, is_reported=False),
        ]

    async def _read(self, arguments: Json) -> str:
        """Through the client if that advertises it, as real engines do: it may hold a newer text than the disk."""
        if not self._client_files.get("readTextFile"):
            return self._cwd.joinpath(arguments["path"]).read_text("utf-8")
        return str((await self._ask_for_file("fs/read_text_file", arguments)).get("content"))

    async def _write(self, arguments: Json) -> str:
        self._cwd.joinpath(arguments["path"]).write_text(arguments["content"], "utf-8")
        return "Written."

    async def _wait(self, arguments: Json) -> str:
        """With a `path`, only until that file exists: a signal that reaches several processes."""
        if "path" not in arguments:
            await asyncio.Future()
        while not self._cwd.joinpath(arguments["path"]).exists():
            await asyncio.sleep(POLL_SECONDS)
        return "Done."

    async def _client_write(self, arguments: Json) -> str:
        _require(self._client_files.get("writeTextFile"), "fs.writeTextFile")
        await self._ask_for_file("fs/write_text_file", arguments)
        return "Written."

    async def _ask_for_file(self, method: str, arguments: Json) -> Json:
        return await self._outlet.request(method, **arguments | {"path": str(self._cwd / arguments["path"])})

    async def _terminal(self, arguments: Json) -> str:
        _require(self._outlet.capabilities.get("terminal"), "terminal")
        created = await self._outlet.request("terminal/create", **{"cwd": str(self._cwd)} | arguments)
        terminal = {"terminalId": created["terminalId"]}
        await self._outlet.request("terminal/wait_for_exit", **terminal)
        printed = await self._outlet.request("terminal/output", **terminal)
        await self._outlet.request("terminal/release", **terminal)
        return str(printed.get("output"))

    async def _update(self, arguments: Json) -> str:
        for update in arguments["updates"]:
            self._outlet.update(update["sessionUpdate"], **update)
        return "Sent."

    async def _stop(self, arguments: Json) -> str:
        raise Stopped(arguments["reason"])

    async def _fail(self, arguments: Json) -> str:
        raise RpcError(INTERNAL_ERROR, arguments["message"])


def _require(is_advertised: object, capability: str) -> None:
    if not is_advertised:
        raise LookupError(f"The client does not advertise {capability}")
