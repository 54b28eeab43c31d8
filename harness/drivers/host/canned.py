"""Canned HTTP answers, which our stand-in gives in the place of a plugin's online services."""

from fnmatch import fnmatchcase
from typing import Annotated, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic import AfterValidator, Field

from harness.drivers.host.stand_in import Answer, address
from harness.system.documents import Section
from harness.system.fields import Environment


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

    def fits(self, method: str, url: str) -> bool:
        wanted, asked = urlsplit(self.url), urlsplit(url)
        return (
            (self.method or method).upper() == method
            and fnmatchcase(unquote(asked.path), unquote(wanted.path or "/").replace("[", "[[]"))
            and set(parse_qsl(wanted.query)) <= set(parse_qsl(asked.query))
        )

    @property
    def answer(self) -> Answer:
        return Answer(self.status, self.headers, self.body)
