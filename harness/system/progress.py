"""Tell the user about slow work while it runs."""

import asyncio
import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from harness.system.redaction import redact

REMINDER_SECONDS = 10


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


@contextlib.contextmanager
def reminding(text: str) -> Iterator[None]:
    """Show the text every few seconds, with the time so far, for as long as the work inside goes on."""
    loop, began = asyncio.get_running_loop(), time.monotonic()

    def remind() -> None:
        show(f"{text} … {time.monotonic() - began:.0f} s")
        timers[0] = loop.call_later(REMINDER_SECONDS, remind)

    timers = [loop.call_later(REMINDER_SECONDS, remind)]
    try:
        yield
    finally:
        timers[0].cancel()


@contextlib.contextmanager
def working(key: str, text: str) -> Iterator[None]:
    """A live line for as long as the work inside goes on."""
    detail(f"  {key}: {text}")
    live(key, f"  … {key:<8}  {text}")
    try:
        yield
    finally:
        live(key, None)


def live(key: str, text: str | None) -> None:
    """On a terminal, a line that stays at the bottom until the next with its key replaces it, or None ends it."""
    live_sink(key, text and redact(text))
