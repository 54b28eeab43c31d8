"""Run the tests in the event loop in which a host is waiting. Only a round of `--watch` that has one loads this."""

import asyncio
from collections.abc import Callable

from harness.run.warm import WarmDsh

_unused = list(WarmDsh.waiting)


def _next_loop() -> asyncio.AbstractEventLoop:
    return _unused.pop() if _unused else asyncio.new_event_loop()


def pytest_asyncio_loop_factories() -> dict[str, Callable[[], asyncio.AbstractEventLoop]]:
    return {"warm": _next_loop}
