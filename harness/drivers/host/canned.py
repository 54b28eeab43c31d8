"""Canned HTTP answers, which our stand-in gives in the place of a plugin's online services."""

from fnmatch import fnmatchcase
from typing import Annotated, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic import AfterValidator, Field

from harness.drivers.host.stand_in import Answer, address
from harness.system.documents import Section
from harness.system.fields import Environment


def origin_of(url: str) -> str:
    """HOST:PORT. Raises ValueError, with the remedy."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or "*" in parts.netloc:
        raise ValueError(f"{url!r} must start with http:// or https:// and a host. Only its path may hold a *")
    return address(parts.hostname, parts.port or (443 if parts.scheme == "https" else 80))


def _whole_url(url: str) -> str:
    origin_of(url)
    return url


def fits(url: str, asked_url: str) -> bool:
    """Whether a request has the path and the query parameters of this URL. One with no value may have any."""
    wanted, asked = urlsplit(url), urlsplit(asked_url)
    needed, given = (set(parse_qsl(each.query, keep_blank_values=True)) for each in (wanted, asked))
    given |= {(name, "") for name, _ in given}
    return fnmatchcase(unquote(asked.path), unquote(wanted.path or "/").replace("[", "[[]")) and needed <= given


class CannedAnswer(Section):
    """The answer to the HTTP requests that fit, which is given in the place of the real service's."""

    url: Annotated[str, AfterValidator(_whole_url)]
    """Requests to this URL fit. A `*` in the path stands for any text, and a request may have more query parameters."""
    method: str | None = None
    """Only requests with this HTTP method fit. Without it, any method does."""
    status: int = Field(200, ge=200, le=599)
    """The answer has this HTTP status."""
    headers: Environment = Field(default_factory=dict)
    """The answer has these headers."""
    body: Any = ""
    """The answer has this body. Text is sent as it is, and anything else as JSON."""

    @property
    def origin(self) -> str:
        return origin_of(self.url)

    def fits(self, method: str, url: str) -> bool:
        return (self.method or method).upper() == method and fits(self.url, url)

    @property
    def answer(self) -> Answer:
        return Answer(self.status, self.headers, self.body)
