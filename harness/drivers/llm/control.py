"""Serve an HTTP interface that only a program on this machine can call, and only if it was given the address."""

import contextlib
import hmac
import json
import os
import socket
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any

from aiohttp import web

from harness.drivers.llm.server import is_from_web_page
from harness.system.redaction import keep_secret

LARGEST_REQUEST = 4 << 20

Handler = Callable[[Any], object]
"""Takes the request's JSON, or None, and gives that of the answer. It refuses one by raising ValueError."""


@contextlib.asynccontextmanager
async def serve(handlers: Mapping[str, Handler]) -> AsyncIterator[str]:
    """Gives its address. The handlers are by method and path below that address, such as `POST /replies`."""
    secret, listener = keep_secret(os.urandom(16).hex()), socket.create_server(("127.0.0.1", 0))

    async def handle(request: web.Request) -> web.Response:
        given, _, path = request.path[1:].partition("/")
        if is_from_web_page(request):
            return _refusal(403, "A web page may not call this. Call it from your test's own code.")
        if not hmac.compare_digest(given.encode("utf-8", "replace"), secret.encode()):
            return _refusal(404, "This is not the control address. Use the whole of DSH_E2E_CONTROL_URL.")
        if not (handler := handlers.get(f"{request.method} /{path}")):
            return _refusal(404, f"There is no such call. Use one of: {', '.join(handlers)}.")
        try:
            body = json.loads(text) if (text := await request.read()) else None
        except web.HTTPRequestEntityTooLarge:
            return _refusal(413, f"The body is larger than the limit of {LARGEST_REQUEST >> 20} MB.")
        except (ValueError, RecursionError) as error:
            return _refusal(400, f"The body is not JSON: {error}")
        try:
            return web.json_response(handler(body))
        except ValueError as error:
            return _refusal(400, str(error))

    app = web.Application(client_max_size=LARGEST_REQUEST)
    app.router.add_route("*", "/{path:.*}", handle)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/{secret}"
    finally:
        await runner.cleanup()


def _refusal(status: int, message: str) -> web.Response:
    return web.json_response({"error": message}, status=status)
