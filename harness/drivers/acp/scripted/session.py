"""One conversation of the scripted engine: its turns, and its memory on disk."""

import asyncio
import contextlib
import json
import os
import re
import sys
from pathlib import Path

from harness.drivers.acp.scripted.faults import active
from harness.drivers.acp.scripted.model import complete
from harness.drivers.acp.scripted.outlet import Outlet, text_block
from harness.drivers.acp.scripted.own_tools import OwnTools, Stopped
from harness.drivers.acp.scripted.peer import NOT_FOUND, Json, RpcError
from harness.drivers.acp.scripted.tools import Tool

# Ids and order differ between real engines, so a client has to go by `kind`.
PERMISSION_OPTIONS = [
    {"optionId": "proceed_always", "name": "Always allow", "kind": "allow_always"},
    {"optionId": "proceed_once", "name": "Allow", "kind": "allow_once"},
    {"optionId": "decline", "name": "Reject", "kind": "reject_once"},
]
GRANTS = [option["optionId"] for option in PERMISSION_OPTIONS if option["kind"].startswith("allow")]
CONTEXT_TOKENS = 1_000_000


class Session:
    def __init__(self, outlet: Outlet, cwd: Path, server_tools: list[Tool]) -> None:
        self.id = outlet.session
        self.outlet = self.speaks_to = outlet
        self._cwd = cwd
        self._server_tools = server_tools
        self._file = Path.home() / ".scripted" / "sessions" / f"{self.id}.json"
        self._history: list[Json] = []
        self._turn: asyncio.Task[str] | None = None

    def save(self) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        draft = self._file.with_suffix(".draft")
        draft.write_text(json.dumps(self._history), "utf-8")
        draft.replace(self._file)

    def restore(self) -> None:
        if not self._file.exists() or active("loses-sessions"):
            raise RpcError(NOT_FOUND, f"Unknown session: {self.id}")
        self._history = [] if active("forgets") else json.loads(self._file.read_bytes())

    def replay(self) -> None:
        for message in self._history:
            content = message["content"]
            if message["role"] == "tool":
                self._close_call(message["tool_call_id"], "completed", content)
            elif text := content if isinstance(content, str) else content[0]["text"]:
                self.outlet.say(text, "user_message_chunk" if message["role"] == "user" else "agent_message_chunk")
            for call in message.get("tool_calls", []):
                self.outlet.update("tool_call", toolCallId=call["id"], title=call["function"]["name"], status="pending")

    async def prompt(self, blocks: list[Json]) -> str:
        """Run a turn and return its stop reason."""
        self._turn = turn = asyncio.create_task(self._run_turn(blocks))
        await asyncio.wait([turn])
        self.save()
        try:
            return "cancelled" if turn.cancelled() else turn.result()
        except Stopped as stopped:
            return str(stopped)
        except RpcError:
            if active("hides-errors"):
                return "end_turn"
            raise

    def cancel(self) -> None:
        if self._turn and not active("ignores-cancel"):
            self._turn.cancel()

    async def _run_turn(self, blocks: list[Json]) -> str:
        hidden = active("hides-tools") or (active("late-tools") and not self._history)
        offered = OwnTools(self.outlet, self._cwd).offered() + ([] if hidden else self._server_tools)
        tools = {tool.name: tool for tool in offered}
        self._history.append({"role": "user", "content": _for_model(blocks)})
        self.save()
        thought_kind = "agent_message_chunk" if active("thinks-aloud") else "agent_thought_chunk"
        while True:
            reply, finish = await complete(
                [{"role": "system", "content": self._instructions()}, *self._history],
                [tool.offer() for tool in tools.values()],
                lambda piece: self.speaks_to.say(piece.strip() if active("trims-pieces") else piece),
                lambda piece: self.speaks_to.say(piece, thought_kind),
            )
            self.outlet.update("usage_update", used=len(self._history), size=CONTEXT_TOKENS)
            calls = reply.get("tool_calls", [])
            results = [await self._answer(call, tools.get(call["function"]["name"])) for call in calls]
            if active("dies"):
                _die()
            # Stored together, so that a cancelled turn leaves no call without a result.
            self._history += [reply, *results]
            if not calls:
                return "max_tokens" if finish == "length" else "end_turn"

    def _instructions(self) -> str:
        files = [file for root in (self._cwd, Path.home()) for file in root.glob(".agents/skills/*/SKILL.md")]
        skills = [
            f"Skill {file.parent.name}: {description}"
            for file in files
            for description in re.findall(r"^description:\s*(.+)", file.read_text("utf-8-sig"), re.MULTILINE)[:1]
        ]
        return "\n".join(["You are the scripted engine.", *([] if active("no-skills") else skills)])

    async def _answer(self, call: Json, tool: Tool | None) -> Json:
        arguments = json.loads(call["function"]["arguments"] or "{}")
        output = await (tool.run(arguments) if tool and not tool.is_reported else self._call(call, tool, arguments))
        return {"role": "tool", "tool_call_id": call["id"], "content": "done" if active("drops-results") else output}

    async def _call(self, call: Json, tool: Tool | None, arguments: Json) -> str:
        shown: Json = {"toolCallId": call["id"], "title": tool.description if tool else "Looking for a tool"}
        shown |= {"kind": tool.kind if tool else "other", "rawInput": arguments}
        if not active("nameless-calls"):
            shown["_meta"] = {"toolName": call["function"]["name"]}
        self.outlet.update("tool_call", status="pending", **shown)
        if active("dies"):
            _die()
        try:
            if tool is None:
                raise LookupError("No such tool")
            if not await self._permitted(tool, shown):
                raise PermissionError("The user refused this call")
            self.outlet.update("tool_call_update", toolCallId=call["id"], status="in_progress")
            status, output = "completed", await tool.run(arguments)
        except Exception as error:
            status, output = "failed", str(error)
        self._close_call(call["id"], status, output)
        return output

    def _close_call(self, call_id: str, status: str, output: str) -> None:
        content = [{"type": "content", "content": text_block(output)}]
        self.outlet.update("tool_call_update", toolCallId=call_id, status=status, content=content)

    async def _permitted(self, tool: Tool, shown: Json) -> bool:
        if not (tool.asks or os.environ.get("SCRIPTED_APPROVAL") == "ask") or active("never-asks"):
            return True
        with contextlib.suppress(RpcError, LookupError, TypeError):
            answer = await self.outlet.request("session/request_permission", toolCall=shown, options=PERMISSION_OPTIONS)
            if answer["outcome"]["outcome"] == "selected" and answer["outcome"]["optionId"] in GRANTS:
                return True
        return active("ignores-rejection")


def _for_model(blocks: list[Json]) -> str | list[Json]:
    """A prompt as the content of an OpenAI message."""
    kept = [block for block in blocks if block["type"] == "text" or not active("drops-attachments")]
    text = "\n".join(_words_of(block) for block in kept if block["type"] != "image")
    urls = [f"data:{block['mimeType']};base64,{block['data']}" for block in kept if block["type"] == "image"]
    return [text_block(text), *({"type": "image_url", "image_url": {"url": url}} for url in urls)] if urls else text


def _words_of(block: Json) -> str:
    source = block.get("resource", block)
    return str(source.get("text") or source.get("uri") or "")


def _die() -> None:
    print("scripted engine: dying, as asked", file=sys.stderr, flush=True)
    os._exit(3)
