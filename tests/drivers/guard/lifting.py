"""Switch the guard of a shared host off, as a scenario's `guard: false` does, and on again for the next test."""

import contextlib


@contextlib.asynccontextmanager
async def lifted(guard):
    async with guard.on():
        guard.switch_off()
        yield
