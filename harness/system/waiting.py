"""Deadlines, and waiting for a change that sends no event, such as a file that another program writes."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Timeouts:
    """In seconds."""

    boot: float = 60
    turn: float = 60
    page: float = 60
    control: float = 5


async def until(condition: Callable[[], object | Awaitable[object]], seconds: float) -> bool:
    """Say whether the condition came true in time. It is asked often at first, then ten times a second."""
    deadline, pause = time.monotonic() + seconds, 0.005
    while True:
        answer = condition()
        if await answer if inspect.isawaitable(answer) else answer:
            return True
        if time.monotonic() >= deadline:
            return False
        await asyncio.sleep(pause)
        pause = min(pause * 1.5, 0.1)
