"""Read why dsh-multi-acp says that it fell back. A plugin's own word proves nothing, so this only explains failures."""

import contextlib
import json
from collections.abc import Iterable, Iterator
from typing import Any

LONGEST_DETAIL = 400
REASONS = {
    "fallback-native": "it gave the session to the native loop",
    "error-fallback": "it caught an error and gave the session to the native loop",
    "explicit-failure": "it refused the session",
    "error": "it met an error",
    "map-miss": "its session map has no entry for the session",
    "handle-conflict": "the session's write handle was still held",
    "factory-empty": "it found no agent factory to replace",
    "factory-bad-shape": "the host's agent factory is not what it expects",
}


def fallback_reasons(lines: Iterable[bytes], preset: str, *, skip: int = 0) -> list[str]:
    """The fallback events carry no session id, so `skip` passes over the lines of earlier tests."""
    reasons = []
    for number, event, data in _events(lines):
        source, _, last = event.rpartition(".")
        # Going native is right for a session with another preset. The known bug is a preset that reads null.
        for_another = last == "fallback-native" and data.get("presetId") not in (None, "", preset)
        is_current = number > skip or source == "install"
        if last in REASONS and source.startswith(("factory", "install")) and is_current and not for_another:
            detail = json.dumps(data, ensure_ascii=False)[:LONGEST_DETAIL]
            reasons.append(f"trace.log:{number} {event}: {REASONS[last]} {detail}")
    return reasons


def _events(lines: Iterable[bytes]) -> Iterator[tuple[int, str, dict[str, Any]]]:
    for number, line in enumerate(lines, 1):
        with contextlib.suppress(ValueError, RecursionError):
            entry = json.loads(line)
            if isinstance(entry, dict) and isinstance(entry.get("event"), str):
                yield number, entry["event"], entry["data"] if isinstance(entry.get("data"), dict) else {}
