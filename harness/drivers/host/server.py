"""One run of `dsh web`, from its start to its exit."""

import asyncio
import re
from collections.abc import Awaitable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from harness.evidence.boot import RowState
from harness.system.errors import Halt, Symptom
from harness.system.process import Process
from harness.system.redaction import keep_secret

if TYPE_CHECKING:
    from harness.drivers.host.client import Client

T = TypeVar("T")

READY_LINE = r"dsh web: ((http://[\d.]+:\d+)\S*?(?:token=([^&\s]+))?)(?:\s|$)"
# After an uncaught exception the host closes its connections, then takes up to five seconds to exit.
EXIT_SECONDS = 20
MOST_LINES = 25
# How the observer names the rows that hold back the ready line.
SLOW_ROWS = "dsh-e2e: "
ROW_HEADING = re.compile(r"(\S+) \(.+?\): |  (\S+)(?: \(required\))?$")
MACHINE_TROUBLE = re.compile(
    r"\b(ENOSPC|EDQUOT|EMFILE|ENFILE|ENOMEM|EACCES|EPERM|EROFS|EADDRINUSE|EADDRNOTAVAIL)\b|out of memory"
)


class Host:
    def __init__(self, process: Process, dead_rows: Collection[str] = ()) -> None:
        self.dead_rows = dead_rows
        self.process = process
        self.exit_explained = False
        self._entry: tuple[str, Client] | None = None

    @property
    def launch_url(self) -> str:
        return self._way_in()[0]

    @property
    def client(self) -> "Client":
        return self._way_in()[1]

    def _way_in(self) -> tuple[str, "Client"]:
        """A caller may go on after a boot that it expected to fail."""
        if not self._entry:
            cause = "the host never became ready, so this step cannot use it. Restart it first."
            raise Halt("turn.host_alive", cause, symptom="timeout" if self.running else "")
        return self._entry

    @property
    def running(self) -> bool:
        return self.process.returncode is None

    @property
    def was_ready(self) -> bool:
        return self._entry is not None

    @property
    def exit_symptom(self) -> Symptom:
        return "machine" if self.process.returncode == -9 or MACHINE_TROUBLE.search(self.last_words()) else ""

    async def wait_until_ready(self, seconds: float) -> None:
        # Imported and made here, so that the time it takes overlaps the boot.
        from harness.drivers.host.client import Client

        client = Client()
        ready = await self.guard(self.process.line_matching(READY_LINE), "boot.ready", "its ready line", seconds)
        keep_secret(ready[3] or "")
        self._entry = ready[1], client
        await self.guard(client.log_in(ready[2], self.launch_url), "boot.ready", "the login", seconds)

    async def guard(self, work: Awaitable[T], check: str, what: str, seconds: float) -> T:
        """Await work that needs the host. If the host exits or time runs out first, `check` fails."""
        from aiohttp import ClientError
        from httpx import ConnectError, TransportError

        task, exit_ = asyncio.ensure_future(work), asyncio.ensure_future(self.process.exited())
        problem = f"waited {seconds:g} s for {what}"
        symptom: Symptom = "timeout"
        try:
            await asyncio.wait([task, exit_], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            if task.done():
                try:
                    return task.result()
                except (ConnectionError, ClientError, TransportError) as error:
                    problem, symptom = f"the connection broke while we waited for {what}: {error!r}", ""
                    await asyncio.wait([exit_], timeout=EXIT_SECONDS)
                    # Its web server is gone, and each later step would wait as long.
                    if self.running and isinstance(error, ConnectError):
                        self.exit_explained = True
                        await self.process.kill()
                        raise Halt(check, f"the host no longer takes connections\n{self.log_end()}") from None
            if not self.running:
                self.exit_explained = True
                problem = f"the host exited with code {self.process.returncode} while we waited for {what}"
                symptom = self.exit_symptom
            raise Halt(check, f"{problem}\n{self.log_end()}", symptom=symptom)
        finally:
            task.cancel()
            exit_.cancel()
            await asyncio.gather(task, exit_, return_exceptions=True)

    def last_words(self) -> str:
        """What it printed, without its own stack frames and without what this build always prints."""
        printed = self.process.lines
        lines = [line for line in printed if not line.startswith(SLOW_ROWS)]
        if self.running and not self.was_ready:
            lines += [line for line in printed if line.startswith(SLOW_ROWS)][-1:]
        fatal = next((at for at, line in enumerate(lines) if re.match(r"dsh: (fatal|startup failed)", line)), None)
        kept = list(_without_rows(lines[fatal:], self.dead_rows))
        return "\n".join(kept[-MOST_LINES:] if fatal is None else kept[:MOST_LINES])

    def idle_rows(self) -> list[str]:
        """What its log says of the rows that did not start, but for those that never do in this build."""
        reasons = _reasons(self.process.lines)
        return [f"row {row} did not start: {why[:600]}" for row, why in reasons.items() if row not in self.dead_rows]

    def log_end(self) -> str:
        return f"The end of its log:\n{words}" if (words := self.last_words()) else "The host printed nothing."

    async def end(self, *, kill: bool, linger: float = 0) -> None:
        self.exit_explained = self.exit_explained or self.running
        if self.was_ready:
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


def _without_rows(lines: Iterable[str], rows: Collection[str]) -> Iterator[str]:
    skipping = False
    for line in lines:
        if heading := ROW_HEADING.match(line):
            skipping = (heading[1] or heading[2]) in rows
        elif not line.startswith(" "):
            skipping = False
        is_host_frame = re.match(r"\s+at ", line) and "/profiles/" not in line.replace("\\", "/")
        if line.strip() and not (skipping or is_host_frame or line.startswith(("dsh web:", "dsh: warning:"))):
            yield line[:600]
