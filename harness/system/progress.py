"""Tell the user about slow work while it runs."""

import sys
from collections.abc import Callable

from harness.system.redaction import redact


def _to_stderr(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


# pytest captures stderr, so its plugin puts the terminal here.
sink: Callable[[str], None] = _to_stderr


def show(text: str) -> None:
    sink(redact(text))
