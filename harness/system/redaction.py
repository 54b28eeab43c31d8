"""Keep tokens and keys out of everything that we print or store."""

import base64
import contextlib
import functools
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from harness.system.secret_shapes import find_secrets, is_code, secrecy

MASK = "[redacted]"
# A short or plain value is masked where it is labelled, but elsewhere it is likely to be an ordinary word.
UNMISTAKABLE = re.compile(r"(?=.*\d).{8,200}")

# Masking a shorter value wherever it stands would garble ordinary words.
_DISTINCT = re.compile(r".{8}|(?=.*\d)(?=.*[A-Za-z]).{6}", re.DOTALL)
_NO_WORD = re.compile(r"(?![./~$])(?![A-Za-z]*$)")
# One setting of a .env, INI, TOML or YAML file.
_SETTING = re.compile(r"""^[ \t-]*+(?:export )?["']?([\w.-]++)["']? *[:=] *(?:"(.*?)"|'(.*?)'|([^\s(]+)(?!\S))""", re.M)
# pytest and Node shorten long values to 'start...end'.
_SHORTENED = re.compile(r"(?<![\w-])[\w-]{8,}+(?=\.\.\.|…)|(?:(?<=\.\.\.)|(?<=…))[\w-]{8,}", re.ASCII)
# What no kind of quoting changes.
_STABLE = re.compile(r"[\w.-]+", re.ASCII)
_BACKSLASHES = r"(?:\\|%(?:25)*5[Cc]){0,64}+"
_SHORT_ESCAPES = {"\n": "n", "\r": "r", "\t": "t", "\b": "b", "\f": "f", " ": r"\+|%2B"}
_SHORTEST = 6
_LONGEST_PATTERN = 500
_MOST_LEARNT = 200

# Each secret, with its longest stable part: a text without that part needs no closer look.
_secrets: dict[str, str] = {}


def keep_secret(value: str) -> str:
    """Mask this value from now on, also where it is quoted, however often, or stands in base64."""
    if value not in _secrets and _DISTINCT.match(value[:8]):
        # A log holds each line of a long key apart.
        lines = [line.strip() for line in value.splitlines() if len(line.strip()) >= 16]
        for secret in (value, *lines, *_in_base64(value)):
            _secrets[secret] = max(_STABLE.findall(secret), key=len, default="")
    return value


def keep_login_secret(login: str) -> None:
    """Mask the password of what stands before the @ of an address, and the name too if it may be a token."""
    name, _, password = login.partition(":")
    for secret in (password, name if not password or UNMISTAKABLE.fullmatch(name) else ""):
        keep_secret(secret)
        keep_secret(unquote(secret))


def keep_secrets_in(value: object, name: str = "", *, but: Collection[str] = ()) -> None:
    """Mask what is stored under a name such as `apiKey` or `DB_PASS`, at any depth and inside texts too.

    The names in `but` mean something else here.
    """
    for secret in _secrets_in(value, secrecy(name), but):
        keep_secret(secret)


def secrets_in(value: object) -> set[str]:
    """Those that `keep_secrets_in` would mask."""
    return {secret for secret in _secrets_in(value, "", ()) if _DISTINCT.match(secret[:8])}


def _secrets_in(value: object, held: str, but: Collection[str]) -> Iterator[str]:
    def named(name: object, item: object) -> Iterator[str]:
        # In `credentials: {github: ...}` the name above tells.
        inherited = "likely" if held and not re.search(r"(?i)(user|name|type|url|host|id)$", str(name)) else ""
        return _secrets_in(item, "" if name in but else secrecy(str(name)) or inherited, but)

    if isinstance(value, Mapping):
        for key, item in value.items():
            # ACP lists variables and headers as {name, value}.
            yield from named(str(value.get("name", key)) if key == "value" else key, item)
    elif isinstance(value, list | tuple):
        for before, item in zip(("", *value), value, strict=False):
            is_flag = isinstance(before, str) and re.fullmatch(r"--?[\w-]+", before) and str(item)[:1] != "-"
            yield from named(before, item) if is_flag else _secrets_in(item, held, but)
    elif isinstance(value, str) and (held or len(value) > 8):
        # A placeholder is no secret, and a saved scenario needs it.
        if (held == "sure" or (held and _NO_WORD.match(value))) and "${" not in value:
            yield re.sub(r"(?i)^(bearer|basic|token) ", "", value.strip())
        for start, end in find_secrets(value):
            yield from {value[start:end], unquote(value[start:end])}
        for setting in _SETTING.finditer(value):
            text = setting[setting.lastindex or 0]
            if setting[1] != "key" and secrecy(setting[1]) == "sure" and not is_code(text) and "${" not in text:
                yield text
        if value.lstrip().startswith(("{", "[")):
            with contextlib.suppress(ValueError, RecursionError):
                yield from _secrets_in(json.loads(value), "", but)
    elif isinstance(value, int) and held == "sure":
        yield str(value)


def _in_base64(secret: str) -> Iterator[str]:
    """Its letters depend on where in a longer text it starts, and those at its ends on its neighbours."""
    data = secret.encode(errors="replace")
    for skipped in range(3):
        whole = data[skipped:][: (len(data) - skipped) // 3 * 3]
        if len(whole) >= 6:
            yield from {base64.b64encode(whole).decode(), base64.urlsafe_b64encode(whole).decode()}


@functools.cache
def _spellings(secret: str) -> re.Pattern[str]:
    parts = re.findall(r"\\*(?:[\w.-]+|[^\\])", secret[:_LONGEST_PATTERN], re.ASCII)
    rest = f"(?:{re.escape(secret[_LONGEST_PATTERN:])})?"
    return re.compile("".join(map(_spelling, parts)) + rest if parts else re.escape(secret))


def _spelling(part: str) -> str:
    """A stable run or one other character, as JSON, JavaScript, URLs and HTML write it, nested in any order."""
    text = part.lstrip("\\")
    if _STABLE.fullmatch(text):
        return (_BACKSLASHES if text != part else "") + re.escape(text)
    units = text.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    forms = [
        "".join(f"%(?:25)*{byte:02x}" for byte in text.encode(errors="replace")),
        _BACKSLASHES.join(f"u{unit}" for unit in units),
        f"x{ord(text):02x}",
        r"(?:&|%26)(?:amp;)*(?:#|%23)?\w{2,7}(?:;|%3B)",
        *filter(None, [_SHORT_ESCAPES.get(text)]),
    ]
    return f"{_BACKSLASHES}(?:(?i:{'|'.join(forms)})|{re.escape(text)})"


def redact(text: str) -> str:
    return mask(text, [*find_secrets(text), *_known_in(text)])[0] if len(text) >= _SHORTEST else text


def redact_and_learn(text: str) -> str:
    """For a stranger's text: a secret that its label gives away is masked from then on where it stands alone too."""
    places = list(find_secrets(text))
    for start, end in places:
        if len(_secrets) < _MOST_LEARNT and UNMISTAKABLE.fullmatch(text, start, end):
            keep_secret(text[start:end])
    return mask(text, [*places, *_known_in(text)])[0]


def redact_values(value: object, name: object = "") -> Any:
    """For data that is to be written as YAML, where a bare mask in the text would read as a list."""
    if isinstance(value, Mapping):
        return {key: redact_values(item, key) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [redact_values(item) for item in value]
    masked = redact(value) if isinstance(value, str) else value
    return masked if redact(line := f"{name}: {masked}") == line else MASK


def _known_in(text: str) -> Iterator[tuple[int, int]]:
    for secret in [secret for secret, stable in _secrets.items() if stable in text]:
        yield from (match.span() for match in _spellings(secret).finditer(text))
    if ("..." in text or "…" in text) and any(secret[:8] in text or secret[-8:] in text for secret in _secrets):
        for part in _SHORTENED.finditer(text):
            if any(secret.startswith(part[0]) or secret.endswith(part[0]) for secret in _secrets):
                yield part.span()


def mask(text: str, places: Iterable[tuple[int, int]]) -> tuple[str, int]:
    """The text with those places masked, and how many masks that took."""
    kept, done = [], 0
    for start, end in sorted(places):
        if start >= done:
            kept.append(text[done:start])
        done = max(done, end)
    return MASK.join([*kept, text[done:]]), len(kept)


def redact_bytes(data: bytes) -> bytes:
    return redact(data.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")
