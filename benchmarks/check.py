"""`dsh-e2e check` with a warm cache, against one boot of the bare host."""

import argparse
import asyncio
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from harness.drivers.host.builds import find_build
from harness.drivers.rig import Rig
from harness.report.model import read_report
from harness.system import scratch
from harness.system.paths import PLUGINS

# Five tools, a command, a route and a settings page.
PLUGIN = PLUGINS / "sound" / "tasks"
TUTORIAL = Path(__file__).parents[1] / "examples" / "tutorial"
MOST_MEGABYTES = 300
MANY = """
export const inject = ['tools', 'webServer']
export function apply(ctx) {
  for (let number = 0; number < %d; number++) {
    ctx.tools.register({
      name: `echo_${number}`,
      description: 'Say it again.',
      parameters: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
      output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
      execute: async ({ text }) => `${number}: ${text}`,
    })
  }
  for (let number = 0; number < %d; number++) {
    const handler = (_, response) => void response.end(String(number))
    ctx.effect(() => ctx.webServer.register({ kind: 'exact', path: `/many/${number}`, handler }))
  }
}
"""


class Measure(NamedTuple):
    """`longest` is the time of the longest trial, and `megabytes` the peak memory of the harness's own process."""

    seconds: float
    longest: float
    megabytes: float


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


def measure(*arguments: str | Path, command: str = "check", code: int = 0) -> Measure:
    folder, started, peak = scratch.new_folder("benchmark"), time.perf_counter(), 0
    line = [sys.executable, "-m", "harness", command, *map(str, arguments), "--report-dir", "report"]
    with (folder / "output").open("wb") as output, psutil.Popen(line, cwd=folder, stdout=output) as process:
        while process.poll() is None:
            try:
                peak = max(peak, process.memory_info().rss)
                process.wait(0.2)
            except (psutil.Error, subprocess.TimeoutExpired):
                continue
    seconds, report = time.perf_counter() - started, read_report(folder / "report")
    if report.exit_code != code:
        sys.exit(f"The run gave another verdict, so its time means nothing.\n{(folder / 'output').read_text('utf-8')}")
    return Measure(seconds, max((trial.seconds for trial in report.trials), default=0), peak / 2**20)


def with_many(tools: int, routes: int) -> Path:
    folder = scratch.new_folder("benchmark")
    manifest = {"name": "many", "version": "1.0.0", "type": "module", "dsh": {"bundle": {"patch": "./patch.yml"}}}
    (folder / "package.json").write_text(json.dumps(manifest), encoding="utf-8")
    (folder / "patch.yml").write_text("- insert: [{id: many, name: many}]", encoding="utf-8")
    (folder / "index.js").write_text(MANY % (tools, routes), encoding="utf-8")
    return folder


def main() -> int:
    # What to check, the exit code that it gives, and the most boots that it may take.
    cases: dict[str, tuple[list[str | Path], int, int]] = {
        "tasks": ([PLUGIN], 0, 25),
        "quick": ([PLUGIN, "--quick"], 0, 8),
        "tutorial": ([TUTORIAL], 1, 10),
        "50-tools": ([with_many(50, 13)], 0, 60),
        "150-tools": ([with_many(150, 40)], 0, 60),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(cases))
    parser.add_argument("--rounds", type=int, default=3)
    options, missed = parser.parse_args(), False
    measure(PLUGIN, "--quick")  # Warms the cache.
    for name in options.names:
        arguments, code, target = cases[name]
        rounds = [(asyncio.run(time_boot()), *measure(*arguments, code=code)) for _ in range(options.rounds)]
        boot, seconds, longest, megabytes = (statistics.median(each) for each in zip(*rounds, strict=True))
        print(
            f"{name}: {seconds:.1f} s, boot {boot:.1f} s: ratio {seconds / boot:.1f} (target: at most {target}); "
            f"longest trial {longest / boot:.1f} boots; {megabytes:.0f} MB"
        )
        missed |= seconds / boot > target or megabytes > MOST_MEGABYTES
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
