"""Send one request to a plugin's route, as the host's own page would or as a stranger would."""

import asyncio
import contextlib
import json
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from harness.drivers.host.instance import Instance
from harness.evidence.calls import STRANGERS, Answer
from harness.system import pointers

if TYPE_CHECKING:
    import httpx

LONGEST_ANSWER = 200_000
OPENING_SECONDS = 0.5
PROSE = ("text/plain", "text/markdown", "text/csv", "text/xml", "application/xml", "application/yaml")
# Only ever a header's value: nothing is sent there.
FOREIGN_SITE = "stranger.invalid"


def encoded(body: Any) -> str:
    """As JavaScript writes JSON, so that the observer knows the text again. Text is sent as it is."""
    return body if isinstance(body, str) else json.dumps(body, ensure_ascii=False, separators=(",", ":"))


def target_of(path: str, query: Mapping[str, Any] | None) -> str:
    flat = {name: value if isinstance(value, str) else json.dumps(value) for name, value in (query or {}).items()}
    return f"{path}?{urlencode(flat)}" if flat else path


def sender_headers(instance: Instance, sender: str) -> dict[str, str]:
    """Many routes answer only the host's own page."""
    origin = instance.host.client.origin
    rebound = f"{FOREIGN_SITE}:{origin.rpartition(':')[2]}"
    return {
        "no login": {},
        "foreign origin": {"origin": f"https://{FOREIGN_SITE}", "sec-fetch-site": "cross-site"},
        "foreign host": {"host": rebound, "origin": f"http://{rebound}", "sec-fetch-site": "same-origin"},
    }.get(sender, {"origin": origin, "sec-fetch-site": "same-origin"})


async def send(
    instance: Instance, method: str, target: str, body: Any, *, headers: Mapping[str, str], sender: str = ""
) -> Answer:
    """`sender` is one of the strangers, who have no cookie. Any other is the logged-in page."""
    exchange = _exchange(instance, method, target, body, {**sender_headers(instance, sender), **headers}, sender)
    return _read(*await instance.host.guard(exchange, "turn.host_alive", f"{method} {target}", instance.timeouts.turn))


async def _exchange(
    instance: Instance, method: str, target: str, body: Any, headers: dict[str, str], sender: str
) -> tuple[int, str, str]:
    import httpx

    client = instance.host.client.http
    headers = {"x-made-up": "1"} | ({} if body is None else {"content-type": "application/json"}) | headers
    try:
        request = client.build_request(method, target, content=None if body is None else encoded(body), headers=headers)
        if sender in STRANGERS:
            request.headers.pop("cookie", None)
        response, content = await client.send(request, stream=True), b""
        try:
            content_type = response.headers.get("content-type", "")
            if "event-stream" in content_type or "ndjson" in content_type:
                # What a stream says first differs from run to run, and matters only if a stranger can hear it.
                if sender in STRANGERS:
                    return response.status_code, "text/plain", await _opening(response)
            else:
                async for chunk in response.aiter_bytes():
                    if len(content := content + chunk) > LONGEST_ANSWER:
                        # A part of a JSON document is only text.
                        content_type = "text/plain" if "json" in content_type else content_type
                        break
            return response.status_code, content_type, content.decode("utf-8", "replace")
        finally:
            await response.aclose()
    except (httpx.InvalidURL, httpx.LocalProtocolError, UnicodeError):
        return 400, "text/plain", "no such request can be sent"
    except (httpx.RemoteProtocolError, httpx.ReadError, httpx.DecodingError):
        # What the host does when a handler throws after its headers.
        return 500, "text/plain", "the connection was cut"


async def _opening(response: "httpx.Response") -> str:
    text = ""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(OPENING_SECONDS):
            async for piece in response.aiter_text():
                if len(text := text + piece) > LONGEST_ANSWER:
                    break
    return text


def _read(status: int, content_type: str, text: str) -> Answer:
    answer = Answer(outcome="answered" if status < 400 else "refused", status=status, content_type=content_type)
    if "json" in content_type and text:
        try:
            answer.value = json.loads(json.dumps(json.loads(text), ensure_ascii=False).encode("utf-8", "replace"))
        except (ValueError, RecursionError):
            if status < 400 and content_type.startswith("application/json"):
                return Answer(outcome="invalid", text=f"its answer is declared as JSON and is none: {text[:400]}")
        answer.text = "\n".join(value for _, value in pointers.leaves(answer.value) if isinstance(value, str))
    elif "html" in content_type:
        answer.text = re.sub(r"(?is)<(script|style)\b.*?</\1>", "", text)
    elif not content_type or content_type.startswith(PROSE):
        answer.text = text
    return answer
