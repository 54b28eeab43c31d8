"""Find a text in what was said and done in a session. The host's own prompts, which every log holds, do not count."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from harness.session_log.rows import lenient_rows
from harness.session_log.sources import LogSource
from harness.session_log.values import Row, as_object, as_text, decode
from harness.system.redaction import redact

MOST_MATCHES = 3
AROUND = 45
# A secret is known by its shape, so more than is shown must be looked at.
REDACTED_AROUND = 4000

_SEARCHED = ("assistant/message", "tool/", "turn/end", "command/", "approval/", "compaction/summary", "compaction/end")
_SAID = frozenset({"text", "name", "toolName", "args", "reason", "message", "error", "code", "title", "label"})


@dataclass(frozen=True)
class Match:
    line: int
    row_type: str
    text: str


def search(log: LogSource, text: str) -> list[Match]:
    """The first rows that hold the text, in any letter case."""
    return list(islice(_matches(log, re.compile(re.escape(text), re.IGNORECASE)), MOST_MATCHES))


def _matches(log: LogSource, pattern: re.Pattern[str]) -> Iterator[Match]:
    for line, row in lenient_rows(log):
        for text in _texts(row):
            if found := pattern.search(text):
                yield Match(line, as_text(row.get("type")), _excerpt(text, found))
                break


def _texts(row: Row) -> Iterator[str]:
    kind, data = as_text(row.get("type")), as_object(row.get("data"))
    if kind == "session":
        yield from (as_text(row.get(key)) for key in ("id", "cwd", "agentPreset"))
    elif kind == "user/message":
        if as_object(data.get("source")).get("kind") == "user":
            yield from _said(data)
    elif kind.startswith(_SEARCHED) or kind in ("session/title", "subagent/catalog"):
        yield from _said(data)


def _said(data: Row) -> Iterator[str]:
    waiting: list[tuple[Any, str, bool]] = [(data, "", False)]
    while waiting:
        value, key, in_arguments = waiting.pop()
        if key == "arguments" and type(value) is str and not in_arguments:
            # As JSON text, they would hide a backslash or a quote.
            with contextlib.suppress(ValueError, RecursionError):
                value = decode(value.encode(errors="replace"))
        in_arguments |= key == "arguments"
        if type(value) is dict:
            waiting += [(item, name, in_arguments) for name, item in value.items() if name != "stream"]
        elif type(value) is list:
            waiting += [(item, key, in_arguments) for item in value]
        elif type(value) is str and (in_arguments or key in _SAID):
            yield value


def _excerpt(text: str, found: re.Match[str]) -> str:
    safe = redact(text[max(0, found.start() - REDACTED_AROUND) : found.end() + REDACTED_AROUND])
    start, end = again.span() if (again := found.re.search(safe)) else (0, 0)
    return safe[max(0, start - AROUND) : end + AROUND].encode(errors="replace").decode()
