"""How a host is asked to end where there is no SIGTERM."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from harness.system import process
from harness.system.paths import JS

PRELOAD = JS / "host" / "stop-request.cjs"


def stoppable(env: Mapping[str, str], folder: Path) -> tuple[Mapping[str, str], Callable[[], None] | None]:
    """The environment for one start of a host, and what asks that host to end if a signal cannot."""
    if process.HAS_SIGNALS:
        return env, None
    request = folder / f"stop-{os.urandom(4).hex()}"
    options = f'{env.get("NODE_OPTIONS", "")} --require="{PRELOAD.as_posix()}"'.lstrip()
    return {**env, "NODE_OPTIONS": options, "E2E_STOP_REQUEST": str(request)}, request.touch
