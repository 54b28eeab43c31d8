"""Ask the host over HTTP: its routes and its RPC methods."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from harness.checks import expected
from harness.checks.contributions import refuses_strangers
from harness.evidence.answers import JOURNAL, RouteAnswer, RpcAnswer
from harness.evidence.calls import as_json
from harness.steps.calls.judged import CallingStep
from harness.steps.context import Context
from harness.steps.keys import Arguments, Headers, HostPath, Name, WithText
from harness.system.documents import Section
from harness.system.errors import RpcError
from harness.system.redaction import keep_secrets_in


def _upper(value: Any) -> Any:
    return value.upper() if isinstance(value, str) else value


Method = Annotated[Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"], BeforeValidator(_upper)]


class ExpectedRoute(WithText):
    """An HTTP request to the host, logged in, and its answer."""

    path: HostPath
    """The path, with its query if it has one."""
    method: Method = "GET"
    """The HTTP method."""
    headers: Headers = Field(default_factory=dict)
    """Extra request headers."""
    body: JsonValue = None
    """The request's body. Text is sent as it is, and anything else as JSON."""
    status: Annotated[int, Field(ge=100, le=599)] = 200
    """The HTTP status that the answer must have."""
    matches: JsonValue = None
    """JSON that the answer must match. The answer may have more keys and more items."""


class ExpectedRpc(Section):
    """A call of an RPC method, and its answer."""

    method: Annotated[str, Field(pattern=r"^[\w.$-]+(/[\w.$-]+)*$")]
    """The method, such as `agentPresets/list`."""
    arguments: Arguments = Field(default_factory=dict)
    """The method's arguments, by the names of its parameters."""
    matches: JsonValue = None
    """JSON that the returned value must match. The value may have more keys and more items."""
    error: Name | None = None
    """Text that the error's code or message must hold. Without it, the call must succeed."""

    @model_validator(mode="after")
    def _one_outcome(self) -> Self:
        if self.error and self.matches is not None:
            raise ValueError("a call that fails has no value to match. Keep `error` or `matches`.")
        return self


class Route(CallingStep, ExpectedRoute):
    """Send an HTTP request to the host, logged in, and check its answer."""

    verb = "route"
    path: Annotated[HostPath, Field(alias="route")]
    """The path, with its query if it has one."""
    refused: bool = False
    """The answer must have a status of 400 or more. This key needs `any_answer`."""

    async def take(self, context: Context) -> None:
        keep_secrets_in(self.headers)
        if self.any_answer:
            value: dict[str, Any] = {"method": self.method, "path": self.path, "headers": self.headers}
            value |= {} if self.body is None else {"body": self.body}
            judged = await self.judged(context, ("route", "rpc"), self.path.partition("?")[0], value)
            if self.refused:
                context.expect(refuses_strangers(f"{self.method} {self.path}", self.under, judged.status))
            return
        path, body, matches = context.fill([self.path, self.body, self.matches])
        payload: dict[str, Any] = {"content" if isinstance(body, str) else "json": body}
        response = await context.rig.request(self.method, path, headers=self.headers, **payload)
        answer = RouteAnswer(request=f"{self.method} {path}", status=response.status_code, body=response.text)
        context.rig.store.keep(JOURNAL, answer)
        result = expected.route_answered(
            answer, status=self.status, contains=self.wanted(context.fill), matches=matches
        )
        # The host answers a path that nothing serves with 404, or with 405 unless the method is GET.
        context.expect(result.showing("lacking" if answer.status in (404, 405) else "unmet"))
        self.keep_from(context, answer.body)

    @property
    def sought(self) -> Collection[str]:
        return [self.path.partition("?")[0]]


class Rpc(CallingStep, ExpectedRpc):
    """Call an RPC method and check its answer."""

    verb = "rpc"
    method: Annotated[str, Field(pattern=r"^[\w.$-]+(/[\w.$-]+)*$", alias="rpc")]
    """The method, such as `agentPresets/list`."""

    async def take(self, context: Context) -> None:
        if self.any_answer:
            await self.judged(context, ("rpc",), self.method, {"arguments": self.arguments})
            return
        answer, is_absent = RpcAnswer(method=self.method), False
        try:
            answer.value = await context.rig.rpc(self.method, context.fill(self.arguments))
        except RpcError as error:
            answer.error, is_absent = f"{error.code}: {error.reason}", error.symptom == "lacking"
        context.rig.store.keep(JOURNAL, answer)
        result = expected.rpc_answered(answer, matches=context.fill(self.matches), error=self.error)
        context.expect(result.showing("lacking" if is_absent else "unmet"))
        self.keep_from(context, as_json(answer.value))

    @property
    def sought(self) -> Collection[str]:
        return [self.method.rpartition("/")[2]]
