"""V8's counts for the plugins' code in the page."""

import asyncio
import contextlib
import json
import uuid
from pathlib import Path
from typing import Any, Self

from playwright.async_api import CDPSession, Error

from harness.drivers.ui.served import Served, Span

TAKE_SECONDS = 20


class Profiler:
    def __init__(self, session: CDPSession, served: Served, folder: Path) -> None:
        self._session = session
        self._served = served
        self._folder = folder

    @classmethod
    async def start(cls, session: CDPSession, served: Served, folder: Path) -> Self:
        await session.send("Profiler.enable")
        await session.send("Profiler.startPreciseCoverage", {"callCount": True, "detailed": True})
        return cls(session, served, folder)

    async def keep(self) -> None:
        """Write the counts since the last time, as those of the plugins' own files. A dead page has none."""
        with contextlib.suppress(Error, TimeoutError):
            taken = await asyncio.wait_for(self._session.send("Profiler.takePreciseCoverage"), TAKE_SECONDS)
            scripts = [
                {"url": span.file.as_uri(), "functions": _within(span, script["functions"])}
                for script in taken["result"]
                for span in self._served.spans(script["url"])
            ]
            (self._folder / f"page-{uuid.uuid4()}.json").write_text(json.dumps(scripts), encoding="utf-8")


def _within(span: Span, functions: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The joined script's top level reaches into the span, and is cut to it."""

    def moved(block: dict[str, int]) -> dict[str, int]:
        ends = {end: min(max(block[end] - span.offset, 0), span.length) for end in ("startOffset", "endOffset")}
        return block | ends

    cut = (
        function | {"ranges": [block for block in map(moved, function["ranges"]) if _has_length(block)]}
        for function in functions
    )
    return [function for function in cut if function["ranges"]]


def _has_length(block: dict[str, int]) -> bool:
    return block["startOffset"] < block["endOffset"]
