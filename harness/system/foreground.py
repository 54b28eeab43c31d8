"""Run the user's own command with our terminal, and leave none of its processes behind."""

import asyncio
import contextlib
import os
import shutil
import signal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import psutil

from harness.system import batch, reaper
from harness.system.errors import UsageError
from harness.system.process import HAS_SIGNALS, PROCESS_VARIABLE
from harness.system.waiting import until

GRACE_SECONDS = 5


def resolved(command: Sequence[str]) -> list[str]:
    """With the program's whole path. On Windows `npx` is npx.cmd, beside a script of that name for other shells."""
    name = command[0]
    endings = [] if HAS_SIGNALS else os.environ.get("PATHEXT", ".EXE;.BAT;.CMD").split(";")
    if not (found := next(filter(None, (shutil.which(name + ending) for ending in (*endings, ""))), None)):
        remedy = "Give the program and each argument as a word of its own, since no shell reads them."
        raise UsageError(f"{name!r} is no program on PATH, and no file that can be run. {remedy}")
    return [os.path.abspath(found), *command[1:]]  # noqa: PTH100 - a link must keep its name


def _terminal_tells_all() -> bool:
    """Whether the command gets a Ctrl-C when we do. Many take a second one for an order to end at once."""
    if sys.platform == "win32":
        return True
    with contextlib.suppress(OSError), Path("/dev/tty").open("rb") as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


class Foreground:
    """It is in our process group, so it can read the keyboard and gets the terminal's Ctrl-C."""

    def __init__(self, process: asyncio.subprocess.Process, mark: str) -> None:
        self._process = process
        self._mark = mark
        self._roots: set[psutil.Process] = set()
        with contextlib.suppress(psutil.Error):
            self._roots = {own := psutil.Process(process.pid)}
            reaper.watch(own)

    @classmethod
    async def start(cls, command: Sequence[str], env: Mapping[str, str]) -> Self:
        mark = reaper.new_mark()
        words, env = batch.launchable(command, env)
        marked = {**env, **reaper.arm(), PROCESS_VARIABLE: mark}
        return cls(await asyncio.create_subprocess_exec(*words, env=marked, preexec_fn=reaper.stamp(mark)), mark)

    @property
    def code(self) -> int | None:
        """None while it runs. If a signal ended it, this is the code that a shell would give."""
        code = self._process.returncode
        return 128 - code if code and code < 0 else code

    async def end(self, *, at_ctrl_c: bool) -> None:
        """A test runner gets a few seconds to close its browsers and write its report."""
        try:
            self._roots = self._family()
            if at_ctrl_c:
                if not _terminal_tells_all():
                    self._send(signal.SIGINT)
                await until(lambda: self.code is not None, GRACE_SECONDS)
            if self.code is None and HAS_SIGNALS:
                self._send(signal.SIGTERM)
                await until(lambda: not self._family(), GRACE_SECONDS)
        finally:
            killed = reaper.kill_family(self._roots, PROCESS_VARIABLE, self._mark)
            await self._process.wait()
            await until(lambda: not any(map(reaper.alive, killed)), GRACE_SECONDS)

    def _send(self, number: int) -> None:
        """To all its processes, as a terminal would, since npm and shells do not always pass a signal on."""
        for process in self._family():
            with contextlib.suppress(psutil.Error):
                process.send_signal(number)

    def _family(self) -> set[psutil.Process]:
        return reaper.family(self._roots, PROCESS_VARIABLE, self._mark)
