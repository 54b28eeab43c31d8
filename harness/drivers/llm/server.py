"""Serve the scripted model on loopback."""

import asyncio
import socket

from aiohttp import web

from harness.drivers.llm import anthropic, gemini, openai
from harness.drivers.llm.answers import Answer, HttpError
from harness.drivers.llm.model import ScriptedModel
from harness.drivers.llm.wire import Wire

WIRES: list[Wire] = [anthropic, openai, gemini]
SESSION_HEADER = "x-deepseek-harness-session-id"
COMPACTION_HEADER = "x-deepseek-harness-compact"
LARGEST_REQUEST = 256 << 20


def is_from_web_page(http: web.Request) -> bool:
    """A browser adds these headers, and no page can leave them out. Node's `fetch` sends neither."""
    return "origin" in http.headers or http.headers.get("sec-fetch-site", "none") != "none"


async def serve(model: ScriptedModel, listener: socket.socket) -> web.AppRunner:
    async def handle(http: web.Request) -> web.StreamResponse:
        wire = next((wire for wire in WIRES if wire.handles(http.path)), None)
        if wire is None or is_from_web_page(http):
            raise web.HTTPNotFound
        try:
            body = await http.json()
            request = wire.parse(body)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            return await _send(
                http, wire, model.complain(f"unreadable request to {http.path}: {error!r}"), stream=False
            )
        request.party = "host" if http.match_info["party"] == "host" else "engine"
        request.session = http.headers.get(SESSION_HEADER, "")
        request.purpose = "compaction" if COMPACTION_HEADER in http.headers else "turn"
        return await _send(http, wire, await model.answer(request), stream=wire.streams(http.path, body))

    app = web.Application(client_max_size=LARGEST_REQUEST)
    app.router.add_post("/{party:host|engine}/{rest:.*}", handle)
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
    await runner.setup()
    await web.SockSite(runner, listener).start()
    return runner


async def _send(http: web.Request, wire: Wire, answer: Answer, *, stream: bool) -> web.StreamResponse:
    if isinstance(answer, HttpError):
        return web.json_response(wire.error(answer.status, answer.message), status=answer.status)
    if not stream and answer.finishes:
        return web.json_response(wire.whole(answer))
    body, ending = wire.stream(answer)
    response = web.StreamResponse(headers={"content-type": "text/event-stream"})
    await response.prepare(http)
    await response.write(body + ending if answer.finishes else body)
    if answer.ending == "stall":
        await asyncio.Event().wait()  # Cancelled when the client leaves.
    elif answer.ending == "cut" and http.transport:
        http.transport.close()
    return response
