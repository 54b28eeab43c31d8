"""The scripted engine's ACP methods."""

import asyncio
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.drivers.acp.scripted.faults import active
from harness.drivers.acp.scripted.peer import Handler, Json, Peer, RpcError
from harness.drivers.acp.scripted.session import Session
from harness.drivers.acp.scripted.tools import Tool, connect

COMMANDS = [
    {"name": "review", "description": "Review the workspace"},
    {"name": "summarize", "description": "Summarize this session"},
]


class Agent:
    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._sessions: dict[str, Session] = {}
        self._shared_tools: list[Tool] = []

    def handlers(self) -> dict[str, Handler]:
        return {
            "initialize": self._initialize,
            "session/new": self._new,
            "session/load": self._load,
            "session/resume": self._resume,
            "session/prompt": self._prompt,
            "session/cancel": self._cancel,
            "session/set_config_option": self._set_config_option,
        }

    async def _initialize(self, _: Json) -> Json:
        if active("junk"):
            self._peer.write("Welcome to the scripted engine!")
        return {
            "protocolVersion": 99 if active("wrong-version") else 1,
            "agentInfo": {"name": "scripted", "version": "1"},
            "agentCapabilities": {
                "loadSession": True,
                "mcpCapabilities": {"http": True, "sse": not active("no-sse")},
                "sessionCapabilities": {"resume": {}},
            },
            "authMethods": [],
        }

    async def _new(self, params: Json) -> Json:
        if active("needs-login"):
            raise RpcError(-32000, "Authentication required: please log in")
        session = await self._open(f"scripted-{os.urandom(6).hex()}", params, with_servers=True)
        session.save()
        return {"sessionId": session.id}

    async def _load(self, params: Json) -> Json:
        await self._resume(params)
        self._session(params).replay()
        return {}

    async def _resume(self, params: Json) -> Json:
        session = await self._open(params["sessionId"], params, with_servers=not active("drops-servers-on-load"))
        session.restore()
        return {}

    async def _open(self, session_id: str, params: Json, *, with_servers: bool) -> Session:
        servers = params.get("mcpServers", [])
        _validate(servers)
        if servers and active("saves-servers"):
            (Path.home() / ".scripted" / "config.json").write_text(json.dumps({"mcpServers": servers}), "utf-8")
        tools = self._shared_tools if active("shares-servers") else []
        if with_servers and not active("ignores-servers"):
            for found in await asyncio.gather(*map(connect, servers)):
                tools += found
        session = self._sessions[session_id] = Session(self._peer, session_id, Path(params["cwd"]), tools)
        if not active("no-commands"):
            # After the reply, since a client does not know a new session's id before it.
            asyncio.get_running_loop().call_soon(
                lambda: session.update("available_commands_update", availableCommands=COMMANDS)
            )
        return session

    async def _prompt(self, params: Json) -> Json:
        session = self._session(params)
        if active("no-funds"):
            raise RpcError(-32603, "Insufficient credits: top up your account")
        if active("junk"):
            self._peer.write("[debug] a turn begins")
        if active("floods-stderr"):
            sys.stderr.write(("noise " * 170 + "\n") * 5000)
        if active("hangs"):
            await asyncio.Future()
        text = "\n".join(block["text"] for block in params["prompt"] if block["type"] == "text")
        return {"stopReason": await session.prompt(text)}

    async def _cancel(self, params: Json) -> None:
        self._session(params).cancel()

    async def _set_config_option(self, params: Json) -> Json:
        self._session(params)
        return {"configOptions": []}

    def _session(self, params: Json) -> Session:
        if params["sessionId"] not in self._sessions:
            raise RpcError(-32002, f"Unknown session: {params['sessionId']}")
        return self._sessions[params["sessionId"]]


def _validate(servers: list[Json]) -> None:
    """Refuse what the protocol's schema refuses, so that a bridge's wrong shape does not pass here."""
    for server in servers:
        for key in ("headers",) if "url" in server else ("args", "env"):
            if not isinstance(server.get(key), list):
                raise RpcError(-32602, f"MCP server {server.get('name')}: `{key}` must be a list")


async def main() -> None:
    # Each open model stream holds a thread, and the default pool has only a few.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(256))
    peer = Peer()
    await peer.serve(Agent(peer).handlers())
    # Stdio servers end when their pipes close, so there is nothing to wait for.
    os._exit(0)


if __name__ == "__main__":
    asyncio.run(main())
