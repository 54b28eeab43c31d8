"""Only a debugger sees an error that a plugin catches itself, and then drops or shows as mere text."""

import contextlib
from typing import Any

import msgspec
from playwright.async_api import CDPSession, Error

from harness.drivers.ui import scripts
from harness.drivers.ui.recording import Recording
from harness.drivers.ui.served import Served
from harness.drivers.ui.thrown import Facts

MISTAKES = ("TypeError", "ReferenceError")
# Each costs a few milliseconds, and some code throws in a tight loop.
MOST_PAUSES = 200


class CaughtErrors:
    def __init__(self, session: CDPSession, served: Served, recording: Recording) -> None:
        self._session, self._served, self._recording = session, served, recording
        self._is_enabled = False
        self._pauses = 0

    async def watch(self) -> None:
        """Until the next call, or until the page has thrown too often."""
        if not self._is_enabled:
            self._is_enabled = True
            self._session.on("Debugger.paused", self._paused)
            await self._session.send("Debugger.enable", {"maxScriptsCacheSize": 0})
        self._pauses = 0
        await self._session.send("Debugger.setPauseOnExceptions", {"state": "all"})

    async def _paused(self, event: dict[str, Any]) -> None:
        error = event.get("data", {})
        stack = error.get("description", "")
        self._pauses += 1
        with contextlib.suppress(Error):
            try:
                if self._pauses == MOST_PAUSES:
                    await self._session.send("Debugger.setPauseOnExceptions", {"state": "none"})
                if error.get("className") in MISTAKES and self._served.translate(stack)[1]:
                    await self._keep(error["objectId"], stack)
            finally:
                await self._session.send("Debugger.resume")

    async def _keep(self, error: str, stack: str) -> None:
        asking = f"function () {{ return {scripts.function('errors.factsOf')}(this) }}"
        question = {"objectId": error, "functionDeclaration": asking, "returnByValue": True, "silent": True}
        told = (await self._session.send("Runtime.callFunctionOn", question))["result"].get("value")
        if (facts := msgspec.convert(told, Facts | None)) and facts.raiser in ("engine", "builtin"):
            self._recording.add("caught", stack, facts=facts)
