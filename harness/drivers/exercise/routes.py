"""Send requests to a plugin's routes and RPC methods."""

import contextlib
import json
import re
from collections.abc import AsyncIterator, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from harness.drivers.exercise import arguments, guesses
from harness.drivers.exercise.caller import Caller, shown
from harness.drivers.exercise.values import Style, Values
from harness.drivers.host.rpc import rpc_envelope
from harness.evidence.contribution import Attempt, Outcome, Registered

LONGEST_ANSWER = 200_000
STYLES: tuple[Style, ...] = ("full", "chinese", "unknown")
# A gateway's own words for an answer that breaks the method's schema.
INVALID_RESULT = "gateway/result-invalid"
BROKEN_JSON = '{"cut": "of'


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: dict[str, Any] = field(default_factory=dict)
    body: Any = None
    free: list[object] = field(default_factory=list)
    guessed: list[str] = field(default_factory=list)
    is_incomplete: bool = False

    @property
    def target(self) -> str:
        return f"{self.path}?{urlencode(self.query)}" if self.query else self.path


def route_requests(route: Registered, sources: Collection[str], values: Values) -> Iterator[Request]:
    """Lazily, so that each may use an id from the answers so far."""
    in_query, in_body = guesses.query_names(route, sources), guesses.body_names(route, sources)
    for path in guesses.paths_under(route, sources):
        made_up: list[object] = [path.rpartition("/")[2]] if path != route.name else []
        for method in guesses.methods_of(route):
            has_fields = bool(in_query or (in_body and method != "GET"))
            yield Request(method, path, body=None if method == "GET" else {}, free=made_up, is_incomplete=has_fields)
            for style in STYLES if has_fields else ():
                query = {name: _in_query(name, style, values, path) for name in in_query}
                body = None if method == "GET" else {name: guesses.field(name, style, values, path) for name in in_body}
                yield Request(method, path, query, body, [*query.values(), *(body or {}).values()], _guessed(body))
            # Only where the author has meant to survive it.
            if method != "GET" and "catch" in route.source:
                yield Request(method, path, body=BROKEN_JSON, free=[BROKEN_JSON], is_incomplete=True)
    yield Request("GET", route.name, is_incomplete=bool(in_query))


def rpc_requests(method: Registered, sources: Collection[str], values: Values) -> Iterator[Request]:
    if not method.prefix:
        sent = []
        for variant in arguments.variants(method.schema, method.name):
            made = arguments.make(method.schema, variant, values, method.name)
            if made.value in sent:
                continue
            sent.append(made.value)
            body = rpc_envelope(method.name, made.value)
            yield Request("POST", f"/api/{method.name}", body=body, free=made.free, guessed=[""] * made.guessed)
        return
    names = guesses.body_names(method, sources)
    for path in guesses.paths_under(method, sources)[1:]:
        for style in STYLES if names else STYLES[:1]:
            payload = {name: guesses.field(name, style, values, path) for name in names}
            body = rpc_envelope(path.removeprefix(f"{method.name}/"), {}) | {"payload": payload}
            yield Request("POST", path, body=body, free=[path, *payload.values()], guessed=_guessed(payload))


def from_sample(used: Registered, sample: object) -> Request:
    """Text is what follows the route's path in a GET. A mapping is a body, or a method's arguments."""
    if isinstance(sample, str):
        return Request("GET", used.name + sample)
    if used.kind == "rpc" and isinstance(sample, dict):
        return Request("POST", f"/api/{used.name}", body=rpc_envelope(used.name, sample))
    return Request(next((each for each in used.methods if each != "GET"), "POST"), used.name, body=sample)


def only_reads(request: Request) -> bool:
    return request.method == "GET" or bool(re.search(r"\b(get|list|status|stats|read)", request.path))


def _in_query(name: str, style: Style, values: Values, path: str) -> object:
    value = guesses.field(name, style, values, path)
    return value if type(value) in (str, int) else values.text(name, style, user=path)


def _guessed(body: dict[str, Any] | None) -> list[str]:
    return ["" if value == {} else name for name, value in (body or {}).items()]


async def send_all(caller: Caller, kind: str, requests: Iterator[Request]) -> AsyncIterator[Attempt]:
    """A method that a path does not take is tried once, and a path that does not answer is left."""
    closed: set[tuple[str, str]] = set()
    for request in requests:
        if closed & {(request.path, request.method), (request.path, "")}:
            continue
        attempt, status, _ = await send(caller, kind, request)
        if status in (405, None):
            closed.add((request.path, request.method if status else ""))
        yield attempt


async def send(caller: Caller, kind: str, request: Request) -> tuple[Attempt, int | None, Any]:
    """Also gives the status and the parsed JSON, if there were any."""
    body = request.body["payload"] if kind == "rpc" and request.body else request.body
    input = f"{request.method} {request.target}" + ("" if body is None else f" {shown(body)}")
    attempt = caller.begin(input, free=request.free, guessed=request.guessed, is_incomplete=request.is_incomplete)
    work = caller.rig.host.guard(_exchange(caller, request), "turn.host_alive", input, caller.rig.timeouts.turn)
    answer, overdue = await caller.patiently(work, kind)
    status, value = None, None
    if answer:
        status, content_type, text = answer
        attempt.outcome, attempt.text, value = _read(kind, status, content_type, text)
        caller.values.learn(value, request.path)
    return caller.finish(attempt, overdue), status, value


async def _exchange(caller: Caller, request: Request) -> tuple[int, str, str]:
    import httpx

    client = caller.rig.host.client
    # Many routes answer only the host's own page.
    headers = {"x-made-up": "1", "origin": client.origin, "sec-fetch-site": "same-origin"}
    body = None if request.body is None else request.body if request.body is BROKEN_JSON else json.dumps(request.body)
    headers |= {} if body is None else {"content-type": "application/json"}
    try:
        async with client.http.stream(request.method, request.target, content=body, headers=headers) as response:
            content_type, content = response.headers.get("content-type", ""), b""
            if "stream" not in content_type and "ndjson" not in content_type:
                async for chunk in response.aiter_bytes():
                    if len(content := content + chunk) > LONGEST_ANSWER:
                        return response.status_code, "", ""
            return response.status_code, content_type, content.decode("utf-8", "replace")
    except (httpx.RemoteProtocolError, httpx.ReadError, httpx.DecodingError):
        # What the host does when a handler throws after its headers.
        return 500, "text/plain", "the connection was cut"


def _read(kind: str, status: int, content_type: str, text: str) -> tuple[Outcome, str, Any]:
    value: Any = None
    outcome: Outcome = "answered" if status < 400 else "rejected" if status < 500 else "refused"
    if "json" in content_type and text:
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            if outcome == "answered" and content_type.startswith("application/json"):
                return "invalid", f"its answer is declared as JSON and is none: {shown(text)}", None
        text = "\n".join(_texts_in(value))
    elif "html" in content_type:
        text = re.sub(r"(?is)<(script|style)\b.*?</\1>", "", text)
    elif content_type and not content_type.startswith("text/plain"):
        text = ""
    with contextlib.suppress(LookupError, TypeError):
        if kind == "rpc" and not value["result"]["ok"]:
            error = value["result"]["error"]
            return "invalid" if error["code"] == INVALID_RESULT else "refused", str(error["message"]), None
    return outcome, text if outcome == "answered" else f"{status} {text}".strip(), value


def _texts_in(value: Any) -> Iterator[str]:
    queue = [value]
    for item in queue:
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict | list):
            queue += item.values() if isinstance(item, dict) else item
