"""One streamed OpenAI chat completion, on the standard library."""

import asyncio
import contextlib
import http.client
import json
import os
import socket
from collections.abc import Callable
from urllib.parse import urlsplit

from harness.drivers.acp.scripted.peer import INTERNAL_ERROR, Json, RpcError

Listener = Callable[[str], None]


async def complete(
    messages: list[Json], tools: list[Json], on_text: Listener, on_thought: Listener
) -> tuple[Json, str]:
    """Return the assistant's message and why it ended. Cancelling drops the connection, as the real engines do."""
    url = urlsplit(os.environ["OPENAI_BASE_URL"])
    body = {"model": "m", "stream": True, "messages": messages, "tools": tools}
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}
    connection = http.client.HTTPConnection(url.netloc)
    connection.request("POST", f"{url.path}/chat/completions", json.dumps(body), headers)
    link = connection.sock
    try:
        return await _read_stream(await asyncio.to_thread(connection.getresponse), on_text, on_thought)
    finally:
        with contextlib.suppress(OSError):
            link.shutdown(socket.SHUT_RDWR)


async def _read_stream(response: http.client.HTTPResponse, on_text: Listener, on_thought: Listener) -> tuple[Json, str]:
    if response.status != 200:
        raise RpcError(
            INTERNAL_ERROR, f"The model answered {response.status}: {response.read().decode('utf-8', 'replace')}"
        )
    text = finish = ""
    calls: dict[int, Json] = {}
    while line := await asyncio.to_thread(response.readline):
        if line.strip() == b"data: [DONE]":
            called = {"tool_calls": list(calls.values())} if calls else {}
            return {"role": "assistant", "content": text, **called}, finish
        choices = json.loads(line[5:])["choices"] if line.startswith(b"data:") else []
        for choice in choices:
            delta, finish = choice["delta"], choice.get("finish_reason") or finish
            if thought := delta.get("reasoning_content"):
                on_thought(thought)
            if piece := delta.get("content"):
                text += piece
                on_text(piece)
            for part in delta.get("tool_calls", []):
                if part["index"] in calls:
                    calls[part["index"]]["function"]["arguments"] += part["function"]["arguments"]
                else:
                    function = {"arguments": ""} | part["function"]
                    calls[part["index"]] = {"id": part["id"], "type": "function", "function": function}
    raise RpcError(INTERNAL_ERROR, "The model's stream was cut short")
