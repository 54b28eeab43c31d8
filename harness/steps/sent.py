"""The key of `expect` for the HTTP requests that a plugin or its page has sent."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from harness.checks import sent as checks
from harness.checks.result import Result
from harness.drivers.host.canned import origin_of
from harness.drivers.host.outside import MOST_IN_FULL
from harness.drivers.host.sent import fitting, sent_to_host_of
from harness.evidence.page import Sent
from harness.steps.context import Context
from harness.steps.keys import Headers, WithText, as_list, refuse_empty
from harness.steps.requests import Method
from harness.system.fields import Seconds
from harness.system.redaction import keep_secrets_in
from harness.system.waiting import until


def _url_or_path(url: str) -> str:
    if not url.startswith("/") or url.startswith("//"):
        origin_of(url)
    return url


class ExpectedRequest(WithText):
    """An HTTP request that must have been sent. `contains`, `equals` and `regex` are about its body."""

    url: Annotated[str, AfterValidator(_url_or_path)]
    """The request went to this URL, whose host needs a canned answer.

    A `*` in the path stands for any text. Query parameters are compared decoded, and the request may have more.
    A path alone means a request from the open page to DSH.
    """
    method: Method | None = None
    """It has this HTTP method. Without this key, any will do."""
    headers: Headers = Field(default_factory=dict)
    """It has these headers with exactly these values, and may have more."""
    body: JsonValue = None
    """Its body is this text, or is JSON that matches this value. Objects may have more keys."""
    count: Annotated[int, Field(ge=0, lt=MOST_IN_FULL)] | None = None
    """Exactly this many such requests were sent. Without this key, one or more were."""
    within: Seconds = 5
    """The step waits this many seconds for a request that has not been sent yet."""

    @model_validator(mode="before")
    @classmethod
    def _body_is_there(cls, data: Any) -> Any:
        refuse_empty(data, "body")
        return data

    @property
    def is_to_host(self) -> bool:
        return self.url.startswith("/")

    async def judge(self, context: Context) -> Result:
        url, headers, body = context.fill([self.url, self.headers, self.body])
        keep_secrets_in(headers)
        name = f"{self.method or 'request to'} {url}"
        wanted = checks.WantedRequest(name, headers, body, self.wanted(context.fill), self.count)

        def all_sent() -> list[Sent]:
            return context.page.traffic.to_host if self.is_to_host else sent_to_host_of(context.rig.guard, url)

        def verdict() -> Result:
            return checks.was_sent(fitting(all_sent(), url, self.method), wanted, all_sent())

        if context.open_page:
            with context.page.acting("wait for the page's requests"):
                await context.page.settle()
        await until(verdict, self.within * (self.count != 0))
        return verdict()


Requests = Annotated[
    list[ExpectedRequest], BeforeValidator(as_list, json_schema_input_type=list[ExpectedRequest] | ExpectedRequest)
]
