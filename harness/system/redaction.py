"""Keep tokens and keys out of everything that we print or store."""

import json
import re
from collections.abc import Mapping
from urllib.parse import quote

MASK = "[redacted]"
# Masking a shorter value would garble ordinary words.
SHORTEST_SECRET = 8

_SECRET_NAME = re.compile(r"(key|token|secret|passw(or)?d|credentials?|authorization|cookie)$", re.IGNORECASE)
# Each starts with a literal, which makes the search of a long text quick. In JSON a line may start after a `\n`.
_SHAPES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"(token=(?<=[?&]token=))[\w.~+/=%-]{8,}",
        r"(Bearer )[\w.~+/=%-]{8,}",
        # The login cookie, in a header or as a Playwright trace lists it. The browser's differs from ours.
        r"(dsh-auth-[\w-]{1,80}(?:=|\",\"value\":\"))[\w.~+/=%-]{8,}",
        r"sk-(?:(?<!\wsk-)|(?<=\\[nrt]sk-))()[\w-]{16,}",
    )
]
# pytest shortens long values to 'start...end'.
_SHORTENED = re.compile(r"(?<![\w-])[\w-]{8,}(?=\.\.\.)|(?<=\.\.\.)[\w-]{8,}", re.ASCII)
_secrets: set[str] = set()


def keep_secret(value: str) -> str:
    """Mask this value from now on, also where it is quoted in JSON or in a URL."""
    if len(value) >= SHORTEST_SECRET:
        _secrets.update({value, json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1], quote(value)})
    return value


def keep_secrets_in(value: object, name: str = "") -> None:
    """Mask every text that is stored under a name such as `apiKey` or `GITHUB_TOKEN`, at any depth."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            # ACP lists variables and headers as {name, value}.
            keep_secrets_in(item, str(value.get("name", key) if key == "value" else key))
    elif isinstance(value, list | tuple):
        for item in value:
            keep_secrets_in(item, name)
    elif isinstance(value, str) and _SECRET_NAME.search(name):
        keep_secret(value.removeprefix("Bearer "))


def redact(text: str) -> str:
    for secret in sorted((secret for secret in _secrets if secret in text), key=len, reverse=True):
        text = text.replace(secret, MASK)
    if "..." in text:
        text = _SHORTENED.sub(lambda part: MASK if _is_end_of_secret(part[0]) else part[0], text)
    for shape in _SHAPES:
        text = shape.sub(lambda match: match[1] + MASK, text)
    return text


def _is_end_of_secret(part: str) -> bool:
    return any(secret.startswith(part) or secret.endswith(part) for secret in _secrets)


def redact_bytes(data: bytes) -> bytes:
    return redact(data.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")
