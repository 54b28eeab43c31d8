"""Canned HTTP answers, which the guard gives in the place of a plugin's online services."""

import json
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic import AfterValidator, Field

from harness.system.documents import Section
from harness.system.fields import Environment

if TYPE_CHECKING:
    from aiohttp import web

THIS_MACHINE = ("127.0.0.1", "::1", "0.0.0.0", "::")


def address(host: str, port: int | None) -> str:
    """Spelled as the guard's network.cjs spells it."""
    name = "localhost" if host in THIS_MACHINE else host.encode("idna").decode()
    return f"{name}:{port}" if port else name


def _origin(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or "*" in parts.netloc:
        raise ValueError(f"{url!r} must start with http:// or https:// and a host. Only its path may hold a *")
    return address(parts.hostname, parts.port or (443 if parts.scheme == "https" else 80))


def _whole_url(url: str) -> str:
    _origin(url)
    return url


class CannedAnswer(Section):
    url: Annotated[str, AfterValidator(_whole_url)]
    """A * in the path stands for any text. A request may have more query parameters than those given here."""
    method: str | None = None
    """Any, unless given."""
    status: int = Field(200, ge=200, le=599)
    headers: Environment = Field(default_factory=dict)
    body: Any = ""
    """Text, or a value to send as JSON."""

    @property
    def origin(self) -> str:
        return _origin(self.url)

    def fits(self, request: "web.BaseRequest") -> bool:
        wanted = urlsplit(self.url)
        path = unquote(wanted.path or "/").replace("[", "[[]")
        return (
            (self.method or request.method).upper() == request.method
            and fnmatchcase(request.path, path)
            and set(parse_qsl(wanted.query)) <= set(request.query.items())
        )


async def serve(answers: Sequence[CannedAnswer], unanswered: Callable[[str], None]) -> "web.ServerRunner":
    """Serve the answers of one origin on loopback. The first that fits is given; with none, the connection is cut."""
    from aiohttp import web

    async def handle(request: web.BaseRequest) -> web.Response:
        answer = next((answer for answer in answers if answer.fits(request)), None)
        if answer is None:
            unanswered(f"{request.method} {urlsplit(answers[0].url).scheme}://{request.host}{request.path}")
            if request.transport:
                request.transport.close()
            return web.Response(status=501)
        is_text = isinstance(answer.body, str)
        response = web.Response(
            status=answer.status,
            text=answer.body if is_text else json.dumps(answer.body),
            content_type="text/plain" if is_text else "application/json",
        )
        response.headers.update(answer.headers)
        # Otherwise the plugin's pool would still reach this server after the guard is off.
        response.force_close()
        return response

    runner = web.ServerRunner(web.Server(handle, access_log=None), shutdown_timeout=0.01)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    return runner
