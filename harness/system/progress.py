"""Tell the user about slow work while it runs."""

import sys
from collections.abc import Callable

from harness.system.redaction import redact


def _to_stderr(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


# pytest captures stderr, so its plugin puts the terminal here.
sink: Callable[[str], None] = _to_stderr
live_sink: Callable[[str, str | None], None] = lambda key, text: None  # noqa: E731
is_verbose = False


def show(text: str) -> None:
    sink(redact(text))


def detail(text: str) -> None:
    """Only with --verbose."""
    if is_verbose:
        show(text)


def live(key: str, text: str | None) -> None:
    """On a terminal, a line that stays at the bottom until the next with its key replaces it, or None ends it."""
    live_sink(key, text and redact(text))
