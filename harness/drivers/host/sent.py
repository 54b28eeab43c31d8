"""The HTTP requests that a plugin and its page have sent to services with canned answers."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from harness.drivers.host.canned import fits, origin_of
from harness.drivers.host.guard import Guard
from harness.evidence.guard import Outside
from harness.evidence.page import Sent
from harness.system.errors import Unavailable


def not_recorded(url: str) -> tuple[str, str]:
    """The cause and the remedy."""
    cause = f"requests to {urlsplit(url).netloc} are not recorded, because it has no canned answer"
    return cause, "give it one under the scenario's `http`, or under `exercise.http` in the config"


def sent_to_host_of(guard: Guard, url: str) -> list[Sent]:
    """An empty list must mean that nothing was sent, so a host that we do not watch is an error."""
    if not guard.answers_for(origin := origin_of(url)):
        raise Unavailable("host.sent", *not_recorded(url))
    return requests_among(each for each in guard.since(0) if each.target == origin)


def requests_among(attempts: Iterable[Outside]) -> list[Sent]:
    """The status is 0 where no canned answer was given."""
    return [
        Sent(method=each.method, url=each.url, status=each.status, headers=each.headers, body=each.body)
        for each in attempts
        if each.kind == "request"
    ]


def fitting(requests: Iterable[Sent], url: str, method: str | None) -> list[Sent]:
    return [each for each in requests if (method or each.method).upper() == each.method and fits(url, each.url)]
