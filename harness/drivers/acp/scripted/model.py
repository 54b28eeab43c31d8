"""One streamed OpenAI chat completion, on the standard library."""

import asyncio
import contextlib
import http.client
import json
import os
import socket
from collections.abc import Callable
from urllib.parse import urlsplit

from harness.drivers.acp.scripted.peer import Json, RpcError


async def complete(messages: list[Json], tools: list[Json], on_text: Callable[[str], None]) -> Json:
    """Return the assistant's message. Cancelling drops the connection, as the real engines do."""
    url = urlsplit(os.environ["OPENAI_BASE_URL"])
    body = {"model": "m", "stream": True, "messages": messages, "tools": tools}
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}
    connection = http.client.HTTPConnection(url.netloc)
    connection.request("POST", f"{url.path}/chat/completions", json.dumps(body), headers)
    link = connection.sock
    try:
        return await _read_stream(await asyncio.to_thread(connection.getresponse), on_text)
    finally:
        with contextlib.suppress(OSError):
            link.shutdown(socket.SHUT_RDWR)


async def _read_stream(response: http.client.HTTPResponse, on_text: Callable[[str], None]) -> Json:
    if response.status != 200:
        raise RpcError(-32603, f"The model answered {response.status}: {response.read().decode('utf-8', 'replace')}")
    text = ""
    calls: dict[int, Json] = {}
    while line := await asyncio.to_thread(response.readline):
        if line.strip() == b"data: [DONE]":
            return {"role": "assistant", "content": text} | ({"tool_calls": list(calls.values())} if calls else {})
        choices = json.loads(line[5:])["choices"] if line.startswith(b"data:") else []
        for delta in (choice["delta"] for choice in choices):
            if piece := delta.get("content"):
                text += piece
                on_text(piece)
            for part in delta.get("tool_calls", []):
                if part["index"] in calls:
                    calls[part["index"]]["function"]["arguments"] += part["function"]["arguments"]
                else:
                    function = {"arguments": ""} | part["function"]
                    calls[part["index"]] = {"id": part["id"], "type": "function", "function": function}
    raise RpcError(-32603, "The model's stream was cut short")
