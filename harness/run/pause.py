"""Keep everything alive at the first failure, so that the user can step in."""

import asyncio
import contextlib
import re
import sys
import threading

from harness.checks.result import Result
from harness.drivers.rig import Rig
from harness.report.terminal import describe
from harness.system import progress
from harness.system.errors import Halt


async def pause(rig: Rig, failure: Result) -> None:
    """Until Enter. Without a keyboard, that is until Ctrl-C."""
    progress.show(f"\nPAUSED at {describe(failure)}")
    # Not redacted: the page needs its token, which is of no use once this host has ended, and no report holds it.
    progress.sink("\n".join([*await _ways_in(rig), "Press Enter to go on, or Ctrl-C to end the run."]))
    was_lenient, rig.model.lenient = rig.model.lenient, True
    try:
        await _enter_key()
    finally:
        rig.model.lenient = was_lenient


async def _ways_in(rig: Rig) -> list[str]:
    lines = [f"  home:      {rig.home.dsh}", f"  workspace: {rig.home.workspace}"]
    if not (rig.running and rig.host.was_ready):
        return [*lines, f"  The host is not running. Its log is in {rig.store.folder}"]
    lines.append(f"  page:      {rig.host.launch_url}")
    with contextlib.suppress(Halt):
        await rig.browser.connect()
        lines.append(f"  CDP port:  {rig.browser.port}")
    listening = re.findall(r"Debugger listening on ws://(127\.0\.0\.1:\d+)", "\n".join(rig.host.process.lines))
    if not listening:
        return [*lines, "  debugger:  this host's Node has none"]
    return [*lines, f"  debugger:  node inspect {listening[0]}, or add that address under chrome://inspect"]


async def _enter_key() -> None:
    loop, pressed = asyncio.get_running_loop(), asyncio.Event()

    def read() -> None:
        with contextlib.suppress(OSError, ValueError, RuntimeError):
            if sys.stdin.readline():
                loop.call_soon_threadsafe(pressed.set)

    # A daemon, as nothing can cancel the read.
    threading.Thread(target=read, daemon=True).start()
    await pressed.wait()
