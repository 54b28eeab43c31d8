"""`dsh-e2e check --list`: memory and disk for few plugins and for many, and the time with one worker and with two."""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from harness.plans.catalogue.confinement import size_of
from harness.system import cache, scratch

MOST_GROWTH = 1.2
LEAST_SPEED_UP = 1.4
MANIFEST = {"version": "1.0.0", "type": "module", "main": "index.js", "dsh": {"bundle": {"patch": "./patch.yml"}}}


@dataclass
class Figures:
    """Peaks in MB. `disk` is what the cache held beyond what it held before; the report is apart."""

    seconds: float = 0
    memory: float = 0
    disk: float = 0
    report: float = 0


def write_list(folder: Path, count: int) -> None:
    names = [f"dsh-benchmark-{os.urandom(4).hex()}" for _ in range(count)]
    for name in names:
        files = {
            "package.json": json.dumps(MANIFEST | {"name": name}),
            "patch.yml": json.dumps([{"insert": [{"id": name, "name": name}]}]),
            "index.js": "export function apply() {}\n",
        }
        (folder / name).mkdir()
        for file, text in files.items():
            (folder / name / file).write_text(text, encoding="utf-8")
    (folder / "plugins.txt").write_text("\n".join(names), encoding="utf-8")


def resident(pid: int) -> int:
    total = 0
    with contextlib.suppress(psutil.Error):
        for process in (root := psutil.Process(pid), *root.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                total += process.memory_info().rss
    return total


def measure(count: int, workers: int) -> Figures:
    folder = scratch.new_folder("benchmark")
    write_list(folder, count)
    growing = [cache.cache_dir() / name for name in ("homes", "builds", "catalogues")]
    figures, before, started = Figures(), sum(map(size_of, growing)), time.perf_counter()
    command = [sys.executable, "-m", "harness", "check", "--list=plugins.txt", "--quick", "--report-dir=report"]
    with (folder / "log").open("wb") as log:
        run = subprocess.Popen([*command, "--", f"-n{workers}"], cwd=folder, stdout=log, stderr=subprocess.STDOUT)
        while run.poll() is None:
            figures.report = size_of(folder / "report") / 1e6
            figures.memory = max(figures.memory, resident(run.pid) / 1e6)
            figures.disk = max(figures.disk, (sum(map(size_of, growing)) - before) / 1e6 - figures.report)
            with contextlib.suppress(subprocess.TimeoutExpired):
                run.wait(1)
    figures.seconds = time.perf_counter() - started
    output = (folder / "log").read_text(encoding="utf-8")
    if run.returncode != 0:
        sys.exit(f"The plugins did not pass, so the figures mean nothing.\n{output}")
    scratch.remove(folder)
    print(
        f"{count} plugins, {workers} worker(s): {figures.seconds:.0f} s, memory {figures.memory:.0f} MB, "
        f"disk {figures.disk:.1f} MB, report {figures.report / count:.2f} MB a plugin",
        flush=True,
    )
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--few", type=int, default=10)
    parser.add_argument("--many", type=int, default=100)
    options = parser.parse_args()
    one, few, many = measure(options.few, 1), measure(options.few, 2), measure(options.many, 2)
    speed_up, growth = one.seconds / few.seconds, (many.memory / few.memory, many.disk / few.disk)
    print(f"two workers: {speed_up:.2f} times as fast (target: at least {LEAST_SPEED_UP})")
    print(f"many to few: memory {growth[0]:.2f}, disk {growth[1]:.2f} (target: at most {MOST_GROWTH})")
    return int(speed_up < LEAST_SPEED_UP or max(growth) > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
