"""One conversation of the scripted engine: its turns, and its memory on disk."""

import asyncio
import json
import os
import re
import sys
from pathlib import Path

from harness.drivers.acp.scripted.faults import active
from harness.drivers.acp.scripted.model import complete
from harness.drivers.acp.scripted.peer import Json, Peer, RpcError
from harness.drivers.acp.scripted.tools import Tool, own_tools

PERMISSION_OPTIONS = [
    {"optionId": "allow", "name": "Allow", "kind": "allow_once"},
    {"optionId": "reject", "name": "Reject", "kind": "reject_once"},
]


class Session:
    def __init__(self, peer: Peer, session_id: str, cwd: Path, server_tools: list[Tool]) -> None:
        self.id = session_id
        self._peer = peer
        self._cwd = cwd
        self._server_tools = server_tools
        self._file = Path.home() / ".scripted" / "sessions" / f"{session_id}.json"
        self._history: list[Json] = []
        self._turn: asyncio.Task[None] | None = None

    def save(self) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        draft = self._file.with_suffix(".draft")
        draft.write_text(json.dumps(self._history), "utf-8")
        draft.replace(self._file)

    def restore(self) -> None:
        if not self._file.exists() or active("loses-sessions"):
            raise RpcError(-32002, f"Unknown session: {self.id}")
        self._history = [] if active("forgets") else json.loads(self._file.read_bytes())

    def replay(self) -> None:
        kinds = {"user": "user_message_chunk", "assistant": "agent_message_chunk"}
        for message in self._history:
            if message["role"] in kinds and message["content"]:
                self.update(kinds[message["role"]], content=_text(message["content"]))

    def update(self, kind: str, /, **fields: object) -> None:
        if not (kind.startswith("tool_call") and active("hides-calls")):
            params = {"sessionId": self.id, "update": {"sessionUpdate": kind, **fields}}
            self._peer.send(method="session/update", params=params)

    async def prompt(self, text: str) -> str:
        """Run a turn and return its stop reason."""
        self._turn = turn = asyncio.create_task(self._run_turn(text))
        await asyncio.wait([turn])
        self.save()
        if turn.cancelled():
            return "cancelled"
        turn.result()
        return "end_turn"

    def cancel(self) -> None:
        if self._turn and not active("ignores-cancel"):
            self._turn.cancel()

    async def _run_turn(self, text: str) -> None:
        hidden = active("hides-tools") or (active("late-tools") and not self._history)
        tools = {tool.name: tool for tool in own_tools(self._cwd) + ([] if hidden else self._server_tools)}
        self._history.append({"role": "user", "content": text})
        self.save()
        while True:
            reply = await complete(
                [{"role": "system", "content": self._instructions()}, *self._history],
                [tool.offer() for tool in tools.values()],
                lambda piece: self.update("agent_message_chunk", content=_text(piece)),
            )
            calls = reply.get("tool_calls", [])
            results = [await self._call(call, tools.get(call["function"]["name"])) for call in calls]
            if active("dies"):
                _die()
            # Stored together, so that a cancelled turn leaves no call without a result.
            self._history += [reply, *results]
            if not calls:
                return

    def _instructions(self) -> str:
        files = [file for root in (self._cwd, Path.home()) for file in root.glob(".agents/skills/*/SKILL.md")]
        skills = [
            f"Skill {file.parent.name}: {description}"
            for file in files
            for description in re.findall(r"^description:\s*(.+)", file.read_text("utf-8-sig"), re.MULTILINE)[:1]
        ]
        return "\n".join(["You are the scripted engine.", *([] if active("no-skills") else skills)])

    async def _call(self, call: Json, tool: Tool | None) -> Json:
        arguments = json.loads(call["function"]["arguments"] or "{}")
        shown: Json = {"toolCallId": call["id"], "title": tool.description if tool else "Looking for a tool"}
        shown |= {"kind": tool.kind if tool else "other", "rawInput": arguments}
        if not active("nameless-calls"):
            shown["_meta"] = {"toolName": call["function"]["name"]}
        self.update("tool_call", status="pending", **shown)
        if active("dies"):
            _die()
        try:
            if tool is None:
                raise LookupError("No such tool")
            if not await self._permitted(shown):
                raise PermissionError("The user refused this call")
            self.update("tool_call_update", toolCallId=call["id"], status="in_progress")
            status, output = "completed", await tool.run(arguments)
        except Exception as error:
            status, output = "failed", str(error)
        content = [{"type": "content", "content": _text(output)}]
        self.update("tool_call_update", toolCallId=call["id"], status=status, content=content)
        return {"role": "tool", "tool_call_id": call["id"], "content": "done" if active("drops-results") else output}

    async def _permitted(self, shown: Json) -> bool:
        if os.environ.get("SCRIPTED_APPROVAL") != "ask" or active("never-asks"):
            return True
        params = {"sessionId": self.id, "toolCall": shown, "options": PERMISSION_OPTIONS}
        answer = await self._peer.request("session/request_permission", params)
        return answer.get("outcome", {}).get("optionId") == "allow" or active("ignores-rejection")


def _die() -> None:
    print("scripted engine: dying, as asked", file=sys.stderr, flush=True)
    os._exit(3)


def _text(text: str) -> Json:
    return {"type": "text", "text": text}
