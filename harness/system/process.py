"""Deadlines, log files and whole-tree shutdown, for every program that we start."""

import asyncio
import contextlib
import itertools
import os
import re
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

import psutil

from harness.system import batch, reaper
from harness.system.waiting import until

PROCESS_VARIABLE = "E2E_HARNESS_PROCESS"
KEPT_LINES = 5000
LONGEST_LINE = 1 << 16
LONGEST_FRAME = 1 << 26
STACK_FRAME = re.compile(r"\s+at ")
# Enough for the last words of a program whose child still holds the pipe open.
DRAIN_SECONDS = 0.5
# On Windows `terminate` is a kill.
HAS_SIGNALS = sys.platform != "win32"

Command = Sequence[str | Path]


class _Protocol(asyncio.subprocess.SubprocessStreamProtocol):
    """Hands over output by line, and tells of the exit even while a descendant keeps the pipes open."""

    def __init__(self, on_line: Callable[[str], None], *, pipes: bool) -> None:
        super().__init__(limit=LONGEST_FRAME, loop=asyncio.get_running_loop())
        self.exited, self.drained = asyncio.Event(), asyncio.Event()
        self._on_line = on_line
        self._logged = 2 if pipes else 1
        self._rest = b""

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        if fd != self._logged or isinstance(data, str):
            super().pipe_data_received(fd, data)
            return
        *lines, self._rest = (self._rest + data).split(b"\n")
        self._rest = self._rest[:LONGEST_LINE]
        for line in lines:
            self._on_line(line[:LONGEST_LINE].decode("utf-8", "replace").rstrip())

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == self._logged:
            if self._rest:
                self.pipe_data_received(fd, b"\n")
            self.drained.set()
        super().pipe_connection_lost(fd, exc)

    def process_exited(self) -> None:
        self.exited.set()


class Process:
    """A running program. Its output goes to `lines` and, with the time of each line, to the log file."""

    _transport: asyncio.SubprocessTransport

    def __init__(self, log: Path | None, *, pipes: bool, ask_to_end: Callable[[], None] | None = None) -> None:
        self.lines: deque[str] = deque(maxlen=KEPT_LINES)
        self.survivors: list[str] = []
        self._log = log
        self._ask_to_end = ask_to_end or self._signal
        self._mark = reaper.new_mark()
        self._roots: set[psutil.Process] = set()
        self._news = asyncio.Event()
        self.streams = _Protocol(self._record, pipes=pipes)

    @classmethod
    async def start(
        cls,
        command: Command,
        *,
        env: Mapping[str, str],
        cwd: Path | None = None,
        log: Path | None = None,
        pipes: bool = False,
        ask_to_end: Callable[[], None] | None = None,
    ) -> Self:
        """With `pipes`, the caller talks to `streams.stdin` and `streams.stdout`, and only stderr is logged.

        `ask_to_end` takes the place of SIGTERM in `stop`.
        """
        self = cls(log, pipes=pipes, ask_to_end=ask_to_end)
        words, env = batch.launchable(list(map(str, command)), env)
        self._transport, _ = await asyncio.get_running_loop().subprocess_exec(
            lambda: self.streams,
            *words,
            env={**env, **reaper.arm(), PROCESS_VARIABLE: self._mark},
            cwd=cwd,
            stdin=subprocess.PIPE if pipes else subprocess.DEVNULL,
            stderr=subprocess.PIPE if pipes else subprocess.STDOUT,
            # A Ctrl-C must reach only the harness, which would otherwise see its programs fail.
            start_new_session=True,
            preexec_fn=reaper.stamp(self._mark),
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        with contextlib.suppress(psutil.Error):
            self._roots = {process := psutil.Process(self.pid)}
            reaper.watch(process)
        return self

    @property
    def pid(self) -> int:
        return self._transport.get_pid()

    @property
    def returncode(self) -> int | None:
        return self._transport.get_returncode()

    def listens_on(self, port: int) -> bool:
        """Whether it, or a descendant, has a server on this TCP port."""
        for process in self._family():
            with contextlib.suppress(psutil.Error):
                if any(c.status == psutil.CONN_LISTEN and c.laddr.port == port for c in process.net_connections("tcp")):
                    return True
        return False

    def tail(self, count: int = 20) -> str:
        """Of a JavaScript stack only the first frame stays: deep ones would push out the error itself."""
        pairs = itertools.pairwise(["", *self.lines])
        lines = [line for above, line in pairs if not (STACK_FRAME.match(line) and STACK_FRAME.match(above))]
        return "\n".join(line[:500] for line in lines[-count:])

    async def exited(self) -> int | None:
        await self.streams.exited.wait()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.streams.drained.wait(), DRAIN_SECONDS)
        return self.returncode

    async def line_matching(self, pattern: str) -> re.Match[str]:
        """Wait for a line of output. The caller sets the deadline."""
        while True:
            self._news.clear()
            if match := next(filter(None, (re.search(pattern, line) for line in self.lines)), None):
                return match
            await self._news.wait()

    async def stop(self, *, grace: float = 8, linger: float = 0) -> None:
        """Ask it to end, then kill its tree. Descendants still alive `linger` seconds after it go in `survivors`."""
        try:
            if self.returncode is None:
                # Once it has exited, its children can no longer be found through it.
                self._roots = self._family()
                with contextlib.suppress(OSError):
                    self._ask_to_end()
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self.exited(), grace)
            if linger and not await until(lambda: not self._family(), linger):
                self.survivors = [_describe(process) for process in self._family() if process.pid != self.pid]
        finally:
            await self.kill()

    async def kill(self) -> None:
        running = self.returncode is None
        doomed = self._family()
        if running and sys.platform != "win32":
            # The program first: it must not see its children die and react.
            with contextlib.suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)
        killed = reaper.kill_family(doomed, PROCESS_VARIABLE, self._mark) if doomed else doomed
        await self.exited()
        await until(lambda: not any(map(reaper.alive, killed)), 5)
        self._transport.close()

    def _signal(self) -> None:
        if not HAS_SIGNALS and self.streams.stdin:
            self.streams.stdin.close()
        else:
            self._transport.terminate()

    def _family(self) -> set[psutil.Process]:
        return reaper.family(self._roots, PROCESS_VARIABLE, self._mark)

    def _record(self, line: str) -> None:
        self.lines.append(line)
        self._news.set()
        if self._log:
            # On a full disk the lines in memory still explain what happened.
            with contextlib.suppress(OSError), self._log.open("a", encoding="utf-8") as file:
                file.write(f"{datetime.now(UTC).isoformat(timespec='milliseconds')} {line}\n")


def _describe(process: psutil.Process) -> str:
    with contextlib.suppress(psutil.Error):
        return " ".join(process.cmdline())
    return f"process {process.pid}"


@dataclass(frozen=True)
class Finished:
    """`code` is None when the program ran out of time."""

    code: int | None
    output: str


async def run(
    command: Command, *, env: Mapping[str, str], cwd: Path | None = None, log: Path | None = None, timeout: float
) -> Finished:
    """Run a program to its end, and leave nothing of it behind."""
    process = await Process.start(command, env=env, cwd=cwd, log=log)
    try:
        code = await asyncio.wait_for(process.exited(), timeout)
    except TimeoutError:
        code = None
    finally:
        await process.kill()
    return Finished(code, "\n".join(process.lines))
