"""`dsh-e2e check` on a small plugin with a warm cache, against one boot of the bare host."""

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

TARGET = 8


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


def time_check() -> float:
    command = [sys.executable, "-m", "harness", "check", str(PLUGINS / "sound" / "notes")]
    started = time.perf_counter()
    done = subprocess.run(command, cwd=scratch.new_folder("benchmark"), capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        sys.exit(f"The check did not pass, so its time means nothing.\n{done.stdout}{done.stderr}")
    return time.perf_counter() - started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    time_check()  # Warms the cache.
    pairs = [(asyncio.run(time_boot()), time_check()) for _ in range(rounds)]
    boot, check = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"boot {boot:.1f} s, check {check:.1f} s: ratio {check / boot:.1f} (target: at most {TARGET})")
    return int(check / boot > TARGET)


if __name__ == "__main__":
    sys.exit(main())
