"""Check all that a config expects, on a running host that has the plugin."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from harness.checks.result import Result
from harness.drivers.host.session import Session
from harness.drivers.rig import Rig
from harness.expectations import served, steps
from harness.expectations.keys import Expectations, ExpectedCall, ExpectedSight, ExpectedTools
from harness.run.case import result_of
from harness.system.errors import Halt

if TYPE_CHECKING:
    from harness.drivers.ui.page import DshPage

Step = Callable[[], Awaitable[Result | list[Result]]]


async def verify(rig: Rig, expect: Expectations) -> AsyncIterator[Result]:
    """Yield each result as it comes. A step that cannot go on is a result too; only the host's exit ends the rest."""
    stage = _Stage(rig)
    try:
        for step in stage.plan(expect):
            try:
                outcome = await step()
            except Halt as halt:
                outcome = result_of(halt)
                await stage.recover()
            for result in outcome if isinstance(outcome, list) else [outcome]:
                yield result.blaming("plugin") if (result.verdict, result.blame) == ("fail", "unknown") else result
            if not rig.running:
                return
    finally:
        await stage.close_page()


class _Stage:
    """What the steps share: a session for each preset, and a page for as long as nothing has been clicked in it."""

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self._sessions: dict[str, Session] = {}
        self._page: DshPage | None = None
        self._page_language = ""

    def plan(self, expect: Expectations) -> Iterator[Step]:
        yield from (partial(self._tools, preset, tools) for preset, tools in expect.tools.items())
        yield from (partial(self._call, call) for call in expect.calls)
        yield from (partial(steps.ask_route, self.rig, route) for route in expect.routes)
        yield from (partial(steps.call_rpc, self.rig, rpc) for rpc in expect.rpc)
        yield from (partial(steps.read_file, self.rig, name, text) for name, text in expect.workspace.items())
        yield from (partial(self._look, sight) for sight in expect.page)
        if expect.mcp_server:
            yield self.close_page
            yield partial(served.verify, self.rig, expect.mcp_server)

    async def recover(self) -> None:
        """A turn that hangs would hold up every later call in its session."""
        for preset, session in list(self._sessions.items()):
            if session.unfinished and self.rig.running:
                del self._sessions[preset]
                with contextlib.suppress(Halt):
                    await session.cancel()

    async def close_page(self) -> list[Result]:
        if self._page:
            await self._page.close()
        self._page, self._page_language = None, ""
        return []

    async def _session(self, preset: str) -> Session:
        if preset not in self._sessions:
            self._sessions[preset] = await self.rig.session(preset)
        return self._sessions[preset]

    async def _tools(self, preset: str, expected: ExpectedTools) -> list[Result]:
        session = await self._session(preset)
        return steps.judge_tools(await session.turn("Which tools do you have?", optional=True), expected)

    async def _call(self, expected: ExpectedCall) -> Result:
        return await steps.call_tool(await self._session(expected.preset), expected)

    async def _look(self, expected: ExpectedSight) -> list[Result]:
        if not self._page or self._page_language != expected.language:
            await self.close_page()
            self._page = await self.rig.page(language=expected.language)
        # A page that shows a problem is left as it is, for its screenshot.
        self._page_language = ""
        results = await steps.look(self._page, expected)
        if all(results) and not expected.click:
            self._page_language = expected.language
        return results
