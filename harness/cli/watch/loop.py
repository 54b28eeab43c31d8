"""Run one round after each save.

Each round has a process and a host of its own, so that no older code, test or config can give its verdict: Node never
forgets a module. All that holds nothing of the plugin's is warm by the time of the save: Chromium, Python, the
dependencies, and a host that has imported its own modules.
"""

import asyncio
import contextlib
import json
import os
import signal
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec

from harness.cli.watch.files import Files
from harness.drivers.ui.chromium import Browser
from harness.report.model import REPORT_NAME, Report, read_report
from harness.report.terminal import printable, tally
from harness.run.round import LEFT_OUT, Round, first_trials
from harness.system import scratch
from harness.system.errors import Halt, UsageError
from harness.system.paths import REPORTS

VERDICTS = {0: "PASS", 3: "INCONCLUSIVE"}
EXIT_SECONDS = 10

Worker = asyncio.subprocess.Process


def watch(arguments: Sequence[str], places: Sequence[Path], *, report_dir: str | None, headed: bool) -> int:
    """`arguments` are those of one round, up to and with `--`. Gives the exit code of the last round that ended."""
    watcher = Watcher(arguments, places, report_dir)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    # A program that is started in the background inherits an ignored Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(watcher.run(Browser(headed=headed)))
    return watcher.code


class Watcher:
    def __init__(self, arguments: Sequence[str], places: Sequence[Path], report_dir: str | None) -> None:
        self.code = 3
        self._arguments = arguments
        self._reports = Path(report_dir or REPORTS)
        self._files = Files(places, [self._reports])
        self._round = Round(str(scratch.new_folder("watch")))
        self._late_failure_stands = False
        self._last_report: Report | None = None
        self._workers: list[Worker] = []

    async def run(self, browser: Browser) -> None:
        try:
            worker = await self._spawn()
            while True:
                # Without a browser, the steps that need one say what is missing.
                with contextlib.suppress(Halt):
                    await browser.connect()
                self._round = msgspec.structs.replace(self._round, browser=browser.endpoint)
                started = time.time()
                code = await self._play(worker)
                # Before the verdict, at which a caller may kill us: on Windows a half-made process stays for ever.
                worker = await self._spawn()
                if code is not None:
                    self._conclude(code, started)
                    await self._files.saved()
                saved = [Path(name) for name in await self._files.take_up()]
                self._round = msgspec.structs.replace(self._round, first=first_trials(self._last_report, saved))
                names = [path.name for path in saved]
                _say(f"\nsaved: {', '.join(names[:5])}{' and more' * (len(names) > 5)}")
        finally:
            await asyncio.gather(*map(_end, self._workers))
            await browser.close()

    async def _spawn(self) -> Worker:
        command = [sys.executable, "-P", "-m", "harness.cli.watch.worker", str(os.getpid()), self._round.folder]
        # Python would take a test that was saved twice in one second, with the same size, from its cache.
        env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        worker = await asyncio.create_subprocess_exec(*command, stdin=asyncio.subprocess.PIPE, env=env)
        self._workers = [*(each for each in self._workers if each.returncode is None), worker]
        return worker

    async def _play(self, worker: Worker) -> int | None:
        """Gives the exit code. A save ends the round without one, which would be that of older code."""
        assert worker.stdin
        self._round.write()
        worker.stdin.write(json.dumps([*self._arguments, f"--dsh-round={self._round.folder}"]).encode() + b"\n")
        worker.stdin.close()
        ended, saved = asyncio.ensure_future(worker.wait()), asyncio.ensure_future(self._files.saved())
        try:
            await asyncio.wait([ended, saved], return_when=asyncio.FIRST_COMPLETED)
        finally:
            saved.cancel()
        if not ended.done() or self._files.changed:
            # Killed, as it would answer a request to end with a report. Its reaper ends all that it has started.
            with contextlib.suppress(ProcessLookupError):
                worker.kill()
            await ended
            return None
        return ended.result()

    def _conclude(self, code: int, started: float) -> None:
        report = self._report_since(started)
        self.code, was_whole = code if code in (0, 1, 2) else 3, self._round.whole
        self._late_failure_stands = self._round.failed_late or (self._late_failure_stands and code != 0)
        problems = [entry for entry in report.checks if not entry.ok and not entry.known] if report else []
        self._last_report = report
        self._round = msgspec.structs.replace(
            self._round,
            whole=self._late_failure_stands,
            tests=tuple(entry.test for entry in problems),
        )
        is_short = not was_whole and report and any(note.startswith(LEFT_OUT) for note in report.notes)
        account = [tally(report) if report else "nothing ran", *["restarts and removal left out"] * bool(is_short)]
        _say(f"{VERDICTS.get(self.code, 'FAIL')} in {time.time() - started:.1f} s; {'; '.join(account)}. Watching.")

    def _report_since(self, started: float) -> Report | None:
        files = [*self._reports.glob(REPORT_NAME), *self._reports.glob(f"[0-9]*/{REPORT_NAME}")]
        with contextlib.suppress(OSError, ValueError, UsageError):
            if (newest := max(files, key=lambda file: file.stat().st_mtime)).stat().st_mtime >= started:
                return read_report(newest)
        return None


async def _end(worker: Worker) -> None:
    with contextlib.suppress(ProcessLookupError):
        worker.terminate()
        try:
            await asyncio.wait_for(worker.wait(), EXIT_SECONDS)
        except TimeoutError:
            worker.kill()
    await worker.wait()


def _say(text: str) -> None:
    print(printable(text), flush=True)
