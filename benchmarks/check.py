"""`dsh-e2e check` with and without --quick and with a warm cache, against one boot of the bare host."""

import argparse
import asyncio
import statistics
import subprocess
import sys
import time

from harness.drivers.host.builds import find_build
from harness.drivers.rig import Rig
from harness.system import scratch
from harness.system.paths import PLUGINS

# Five tools, a command, a route and a settings page.
PLUGIN = PLUGINS / "sound" / "tasks"
TARGETS = {(): 16, ("--quick",): 8}


async def time_boot() -> float:
    rig = Rig(await find_build())
    try:
        await rig.serve_model()
        started = time.perf_counter()
        await rig.start()
        return time.perf_counter() - started
    finally:
        await rig.close()
        rig.discard()


def time_check(options: tuple[str, ...]) -> float:
    command = [sys.executable, "-m", "harness", "check", str(PLUGIN), *options]
    started = time.perf_counter()
    done = subprocess.run(command, cwd=scratch.new_folder("benchmark"), capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        sys.exit(f"The check did not pass, so its time means nothing.\n{done.stdout}{done.stderr}")
    return time.perf_counter() - started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    time_check(("--quick",))  # Warms the cache.
    measured = [(asyncio.run(time_boot()), *map(time_check, TARGETS)) for _ in range(rounds)]
    boot, *checks = (statistics.median(times) for times in zip(*measured, strict=True))
    missed = False
    for (options, target), seconds in zip(TARGETS.items(), checks, strict=True):
        command = " ".join(["check", *options])
        print(f"boot {boot:.1f} s, {command} {seconds:.1f} s: ratio {seconds / boot:.1f} (target: at most {target})")
        missed |= seconds / boot > target
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
