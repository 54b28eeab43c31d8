"""The calls of the control address: script the model, and read what the model and the online services were sent."""

from typing import Annotated, Any, TypeVar

import msgspec
from pydantic import Field, ValidationError

from harness.drivers.host.canned import origin_of
from harness.drivers.host.sent import requests_among
from harness.drivers.host.stand_in import LONGEST_BODY
from harness.drivers.llm.control import Handler
from harness.drivers.llm.script import Script
from harness.evidence.guard import Outside
from harness.evidence.model import ModelRequest
from harness.steps.context import Context
from harness.steps.replies import Replies
from harness.system.documents import Section

S = TypeVar("S", bound=Section)
MOST_ERRORS = 5


class ScriptKeys(Section):
    """The body of `POST /replies`."""

    prompt: str = ""
    """The replies are for the turn whose prompt holds this text. Without it, they are for the next requests."""
    replies: Annotated[Replies, Field(min_length=1)]
    """Each of these answers one model request, as in a scenario."""


class PageRequest(Section):
    """The body of `POST /canned`: a request that the page in the test's own browser is about to send."""

    url: str
    """The request goes to this URL."""
    method: str = "GET"
    """The request has this HTTP method."""
    headers: dict[str, str] = Field(default_factory=dict)
    """The request has these headers."""
    body: str = ""
    """The request has this body."""


class Interface:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._model, self._guard = context.rig.model, context.rig.guard
        self._scripts: list[Script] = []
        self._first_request = self._first_sent = 0

    @property
    def handlers(self) -> dict[str, Handler]:
        return {
            "POST /replies": self._script,
            "GET /requests": self._requests,
            "GET /sent": self._sent,
            "POST /canned": self._canned,
            "POST /reset": self._reset,
        }

    def _script(self, body: Any) -> object:
        keys = _read(ScriptKeys, body)
        steps = [reply.scripted(self._context) for reply in keys.replies]
        self._scripts.append(self._model.script(keys.prompt, *steps, optional=True))
        return {"queued": len(steps)}

    def _requests(self, body: Any) -> object:
        return [_described(each) for each in self._model.requests[self._first_request :] if each.purpose != "title"]

    def _sent(self, body: Any) -> object:
        keys = ("method", "url", "headers", "body", "status")
        requests = requests_among(self._guard.since(self._first_sent))
        return [{key: getattr(request, key) for key in keys} for request in requests]

    def _canned(self, body: Any) -> object:
        """It only looks the answer up and records the request. Nothing is sent anywhere."""
        request = _read(PageRequest, body)
        if not self._guard.answers_for(target := origin_of(request.url)):
            return None
        attempt = Outside(kind="request", target=target, outcome="allowed", resource="fetch", url=request.url)
        attempt.method, attempt.body = request.method.upper(), request.body[:LONGEST_BODY]
        attempt.headers = {name.lower(): value for name, value in request.headers.items()}
        answer = self._guard.decide(attempt)
        return answer and {"status": answer.status, "headers": answer.all_headers, "body": answer.content.decode()}

    def _reset(self, body: Any) -> object:
        unused = [{"prompt": script.prompt, "replies": len(script.steps)} for script in self._scripts if script.steps]
        for script in self._scripts:
            script.ended = True
        self._scripts, self._first_request, self._first_sent = [], len(self._model.requests), self._guard.mark()
        return {"unused": unused}


def _read(keys: type[S], body: Any) -> S:
    if not isinstance(body, dict):
        raise ValueError(f"Send a JSON object with the keys {', '.join(keys.model_fields)}.")
    try:
        return keys.model_validate(body)
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, each['loc'])) or 'the body'}: {each['msg'].removeprefix('Value error, ')}"[:1000]
            for each in error.errors()[:MOST_ERRORS]
        )
        raise ValueError("\n".join(problems)) from None


def _described(request: ModelRequest) -> object:
    messages = [
        {"role": each.role, "text": each.text, "calls": msgspec.to_builtins(each.calls), "isError": each.is_error}
        for each in request.messages
    ]
    tools = msgspec.to_builtins(request.schemas)
    return {"session": request.session, "system": request.system, "messages": messages, "tools": tools}
