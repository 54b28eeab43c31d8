"""One run of `dsh web`, from its start to its exit."""

import asyncio
import re
from collections.abc import Awaitable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

from harness.errors import Halt
from harness.evidence.boot import RowState
from harness.process import Process
from harness.redaction import keep_secret

if TYPE_CHECKING:
    from harness.host.client import Client

T = TypeVar("T")

READY_LINE = r"dsh web: ((http://[\d.]+:\d+)\S*?(?:token=([^&\s]+))?)(?:\s|$)"
# After an uncaught exception the host closes its connections, then takes up to five seconds to exit.
EXIT_SECONDS = 20


class Host:
    client: "Client"
    launch_url: str

    def __init__(self, process: Process) -> None:
        self.process = process
        self.exit_explained = False

    @property
    def running(self) -> bool:
        return self.process.returncode is None

    async def wait_until_ready(self, seconds: float) -> None:
        # Imported here so that the time it takes overlaps the boot.
        from harness.host.client import Client

        ready = await self.guard(self.process.line_matching(READY_LINE), "boot.ready", "its ready line", seconds)
        keep_secret(ready[3] or "")
        self.launch_url, self.client = ready[1], Client(ready[2])
        await self.guard(self.client.log_in(self.launch_url), "boot.ready", "the login", seconds)

    async def guard(self, work: Awaitable[T], check: str, what: str, seconds: float) -> T:
        """Await work that needs the host. If the host exits or time runs out first, `check` fails."""
        from aiohttp import ClientError
        from httpx import TransportError

        task, exit_ = asyncio.ensure_future(work), asyncio.ensure_future(self.process.exited())
        problem = f"waited {seconds:g} s for {what}"
        try:
            await asyncio.wait([task, exit_], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            if task.done():
                try:
                    return task.result()
                except (ConnectionError, ClientError, TransportError) as error:
                    problem = f"the connection broke while we waited for {what}: {error!r}"
                    await asyncio.wait([exit_], timeout=EXIT_SECONDS)
            if not self.running:
                self.exit_explained = True
                problem = f"the host exited with code {self.process.returncode} while we waited for {what}"
            raise Halt(check, f"{problem}\n{self.log_end()}")
        finally:
            task.cancel()
            exit_.cancel()
            await asyncio.gather(task, exit_, return_exceptions=True)

    def log_end(self) -> str:
        return f"The end of its log:\n{tail}" if (tail := self.process.tail()) else "The host printed nothing."

    async def end(self, *, kill: bool, linger: float = 0) -> None:
        self.exit_explained = self.exit_explained or self.running
        if hasattr(self, "client"):
            await self.client.http.aclose()
        await (self.process.kill() if kill else self.process.stop(linger=linger))


def row_states(inventory: Any, log: Iterable[str]) -> list[RowState]:
    """Join the answer of pluginInventory/list with the reasons, which only the host's log has."""
    reasons, states = _reasons(log), []
    for entry in inventory["entries"]:
        row = entry["entryId"].removeprefix("include:")
        states.append(RowState(row, entry["moduleName"], entry["enabled"], entry["fiberPhase"], reasons.get(row, "")))
    return states


def _reasons(lines: Iterable[str]) -> dict[str, str]:
    reasons: dict[str, str] = {}
    row = None
    for line in lines:
        if entry := re.match(r"\s*(\S+) \(.+?\): (.*)", line):
            row = entry[1]
            reasons[row] = entry[2]
        elif line.startswith("dsh"):
            row = None
        elif row and line.strip() and not re.match(r"\s+at ", line):
            reasons[row] += f"\n{line}"
    return reasons
