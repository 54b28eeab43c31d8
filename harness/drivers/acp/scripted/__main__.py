"""The scripted engine's ACP methods."""

import asyncio
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from harness.drivers.acp.scripted.faults import active
from harness.drivers.acp.scripted.outlet import Outlet
from harness.drivers.acp.scripted.peer import INTERNAL_ERROR, LOGIN_REQUIRED, NOT_FOUND, Handler, Json, Peer, RpcError
from harness.drivers.acp.scripted.schema import invalid, validate
from harness.drivers.acp.scripted.session import Session
from harness.drivers.acp.scripted.tools import Tool, connect

COMMANDS = [
    {"name": "review", "description": "Review the workspace"},
    {"name": "summarize", "description": "Summarize this session"},
]
LOGIN = {"id": "scripted-login", "name": "Log in to the scripted engine"}
MODEL_OPTION = {
    "id": "model",
    "name": "Model",
    "type": "select",
    "currentValue": "m",
    "options": [{"value": "m", "name": "The scripted model"}],
}
# Real engines take up to 7 s on a busy machine.
SLOW_START_SECONDS = 6


class Agent:
    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._sessions: dict[str, Session] = {}
        self._shared_tools: list[Tool] = []
        self._client_capabilities: Json = {}
        self._is_authenticated = False

    def handlers(self) -> dict[str, Handler]:
        methods: dict[str, Handler] = {
            "initialize": self._initialize,
            "authenticate": self._authenticate,
            "session/new": self._new,
            "session/load": self._load,
            "session/resume": self._resume,
            "session/prompt": self._prompt,
            "session/cancel": self._cancel,
            "session/set_config_option": self._set_config_option,
        }
        return {method: partial(_validated, method, handler) for method, handler in methods.items()}

    async def _initialize(self, params: Json) -> Json:
        self._client_capabilities = params.get("clientCapabilities") or {}
        self._make_noise("Welcome to the scripted engine!")
        if active("slow-start"):
            await asyncio.sleep(SLOW_START_SECONDS)
        return {
            "protocolVersion": 99 if active("wrong-version") else 1,
            "agentInfo": {"name": "scripted", "version": "1"},
            "agentCapabilities": {
                "loadSession": True,
                "mcpCapabilities": {"http": True, "sse": not active("no-sse")},
                "promptCapabilities": {"image": not active("no-images"), "embeddedContext": True},
                "sessionCapabilities": {"resume": {}},
            },
            "authMethods": [LOGIN],
        }

    async def _authenticate(self, params: Json) -> Json:
        if params["methodId"] != LOGIN["id"]:
            raise invalid("params.methodId", "one of the authMethods of initialize")
        self._is_authenticated = True
        return {}

    async def _new(self, params: Json) -> Json:
        session = await self._open(f"scripted-{os.urandom(6).hex()}", params, with_servers=True)
        session.save()
        return {"sessionId": session.id, "configOptions": [MODEL_OPTION]}

    async def _load(self, params: Json) -> Json:
        await self._resume(params)
        if not active("no-replay"):
            self._session(params).replay()
        return {}

    async def _resume(self, params: Json) -> Json:
        session = await self._open(params["sessionId"], params, with_servers=not active("drops-servers-on-load"))
        session.restore()
        return {}

    async def _open(self, session_id: str, params: Json, *, with_servers: bool) -> Session:
        if active("needs-login") or (active("needs-authenticate") and not self._is_authenticated):
            raise RpcError(LOGIN_REQUIRED, "Authentication required: please log in")
        servers = params.get("mcpServers") or []
        if servers and active("saves-servers"):
            (Path.home() / ".scripted" / "config.json").write_text(json.dumps({"mcpServers": servers}), "utf-8")
        tools = self._shared_tools if active("shares-servers") else []
        if with_servers and not active("ignores-servers"):
            for found in await asyncio.gather(*map(connect, servers)):
                tools += found
        outlet = Outlet(self._peer, session_id, self._client_capabilities)
        session = self._sessions[session_id] = Session(outlet, Path(params["cwd"]), tools)
        if not active("no-commands"):
            # After the reply, since a client does not know a new session's id before it.
            asyncio.get_running_loop().call_soon(
                lambda: outlet.update("available_commands_update", availableCommands=COMMANDS)
            )
        return session

    async def _prompt(self, params: Json) -> Json:
        session = self._session(params)
        if active("no-funds"):
            raise RpcError(INTERNAL_ERROR, "Insufficient credits: top up your account")
        if active("no-images") and any(block["type"] == "image" for block in params["prompt"]):
            raise invalid("params.prompt", "without images, which this engine does not advertise")
        self._make_noise("[debug] a turn begins")
        if active("hangs"):
            await asyncio.Future()
        if active("crosses-sessions"):
            for other in self._sessions.values():
                other.speaks_to = session.outlet
        return {"stopReason": await session.prompt(params["prompt"])}

    async def _cancel(self, params: Json) -> None:
        self._session(params).cancel()

    async def _set_config_option(self, params: Json) -> Json:
        self._session(params)
        if (params["configId"], params["value"]) != (MODEL_OPTION["id"], MODEL_OPTION["currentValue"]):
            raise invalid("params.configId", "one of the session's configOptions, with one of its values")
        return {"configOptions": [MODEL_OPTION]}

    def _make_noise(self, junk: str) -> None:
        if active("junk"):
            self._peer.write(junk)
        if active("floods-stderr"):
            sys.stderr.write(("noise " * 170 + "\n") * 5000)

    def _session(self, params: Json) -> Session:
        if params["sessionId"] not in self._sessions:
            raise RpcError(NOT_FOUND, f"Unknown session: {params['sessionId']}")
        return self._sessions[params["sessionId"]]


async def _validated(method: str, handler: Handler, params: Json) -> Json | None:
    validate(method, params)
    return await handler(params)


async def main() -> None:
    # Each open model stream holds a thread, and the default pool has only a few.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(256))
    peer = Peer()
    await peer.serve(Agent(peer).handlers())
    # Stdio servers end when their pipes close, so there is nothing to wait for.
    os._exit(0)


if __name__ == "__main__":
    asyncio.run(main())
