"""JSON-RPC on stdin and stdout. The ACP SDK would do this too, but its import would be most of the engine's cost."""

import asyncio
import itertools
import json
import sys
import traceback
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

Json = dict[str, Any]
Handler = Callable[[Json], Awaitable[Json | None]]

PARSE_ERROR, METHOD_NOT_FOUND, INVALID_PARAMS, INTERNAL_ERROR = -32700, -32601, -32602, -32603
LOGIN_REQUIRED, NOT_FOUND = -32000, -32002


class RpcError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class Peer:
    def __init__(self) -> None:
        self._ids = itertools.count(1)
        self._waiting: dict[object, asyncio.Future[Json]] = {}
        self._running: set[asyncio.Task[None]] = set()

    def write(self, line: str) -> None:
        sys.stdout.buffer.write(line.encode("utf-8", "backslashreplace") + b"\n")
        sys.stdout.buffer.flush()

    def send(self, **message: object) -> None:
        # Unescaped, as real engines send it: a client must put together a character that two reads split.
        self.write(json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False))

    async def request(self, method: str, params: Json) -> Json:
        """Return the client's result, or raise its error."""
        request_id = next(self._ids)
        reply = self._waiting[request_id] = asyncio.Future[Json]()
        self.send(id=request_id, method=method, params=params)
        try:
            answer = await reply
        finally:
            del self._waiting[request_id]
        if "error" in answer:
            raise RpcError(INTERNAL_ERROR, f"The client refused {method}: {answer['error']}")
        return result if isinstance(result := answer.get("result"), dict) else {}

    async def serve(self, handlers: Mapping[str, Handler]) -> None:
        """Answer the client until it closes the pipe."""
        while line := await asyncio.to_thread(sys.stdin.buffer.readline):
            if not line.strip():
                continue
            try:
                message = dict(json.loads(line))
            except (ValueError, TypeError):
                self.send(id=None, error={"code": PARSE_ERROR, "message": "Parse error"})
                continue
            if "method" in message:
                task = asyncio.create_task(self._answer(message, handlers.get(message["method"])))
                self._running.add(task)
                task.add_done_callback(self._running.discard)
            elif (reply := self._waiting.get(message.get("id"))) and not reply.done():
                reply.set_result(message)

    async def _answer(self, message: Json, handler: Handler | None) -> None:
        outcome: Json
        try:
            if handler is None:
                raise RpcError(METHOD_NOT_FOUND, f"Method not found: {message['method']}")
            outcome = {"result": await handler(message.get("params") or {})}
        except RpcError as error:
            outcome = {"error": {"code": error.code, "message": str(error)}}
        except Exception as error:
            traceback.print_exc()
            outcome = {"error": {"code": INTERNAL_ERROR, "message": f"{type(error).__name__}: {error}"}}
        if "id" in message:
            self.send(id=message["id"], **outcome)
