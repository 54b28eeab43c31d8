"""`check --watch` from a save that changes a plugin's tool, against one boot of the bare host."""

import asyncio
import contextlib
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable

import psutil

from benchmarks.check import time_boot
from harness.plans.check.plan import FIRST_VERDICT
from harness.system import scratch
from harness.system.paths import PLUGINS

TARGETS = {"the verdict of the trials that the file took part in": 4, "a whole round": 10}
ROUNDS = 3
IDLE_PERCENT = 25


def wait_for(lines: Iterable[str], *starts: str) -> str:
    return next(line for line in lines if line.startswith(starts))


def wait_until_idle(watcher: psutil.Process) -> None:
    """As it is when an author has thought for a few seconds. Its work would also slow the boot that we time."""
    while True:
        family = watcher.children(recursive=True)
        with contextlib.suppress(psutil.Error):
            if sum(process.cpu_percent(0.1) for process in family) < IDLE_PERCENT:
                return


def main() -> int:
    folder = shutil.copytree(PLUGINS / "sound" / "word-count", scratch.new_folder("benchmark") / "plugin")
    index = folder / "index.js"
    sound = index.read_text(encoding="utf-8")
    command = [sys.executable, "-m", "harness", "check", ".", "--watch", *sys.argv[1:]]
    rounds = []
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8") as watcher:
        assert watcher.stdout
        try:
            wait_for(watcher.stdout, "PASS", "FAIL", "INCONCLUSIVE")
            for number in range(ROUNDS):
                wait_until_idle(psutil.Process(watcher.pid))
                boot = asyncio.run(time_boot())
                index.write_text(f"{sound}\n// changed {number}", encoding="utf-8")
                saved = time.perf_counter()
                wait_for(watcher.stdout, f"  {FIRST_VERDICT}")
                first = time.perf_counter() - saved
                if not wait_for(watcher.stdout, "PASS", "FAIL", "INCONCLUSIVE").startswith("PASS"):
                    sys.exit("The round did not pass, so its time means nothing.")
                rounds.append((boot, first, time.perf_counter() - saved))
        finally:
            watcher.terminate()
    boot, *times = (statistics.median(each) for each in zip(*rounds, strict=True))
    for (what, target), seconds in zip(TARGETS.items(), times, strict=True):
        print(f"boot {boot:.1f} s, {what} {seconds:.1f} s: ratio {seconds / boot:.1f} (target: at most {target})")
    return int(any(seconds / boot > target for target, seconds in zip(TARGETS.values(), times, strict=True)))


if __name__ == "__main__":
    sys.exit(main())
