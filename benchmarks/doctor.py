"""`dsh-e2e doctor` on homes of 30 plugins: the time of a sound one, and the starts of a search."""

import argparse
import asyncio
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.check import time_boot
from harness.drivers.host.home import write_files
from harness.report.model import read_report
from harness.system import scratch

PLUGINS, MOST_BOOTS = 30, 10
TOOL = """
export const inject = ['tools']
export function apply(ctx) {
  ctx.tools.register({
    name: 'NAME',
    description: 'Say hello.',
    parameters: { type: 'object', properties: {} },
    output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
    execute: async () => 'hello',
  })
}
"""
# It keeps a tool from the model if its condition holds, with no error and so with no evidence against it.
SILENT = """
export function apply(ctx) {
  ctx.on('system-prompt/assemble', async (_assembly, _context, next) => {
    const { tools, ...rest } = await next()
    return { ...rest, tools: tools.filter(({ name }) => name !== 'write' || !(CONDITION)) }
  })
}
"""
# By the place of each culprit in the list, its code. Then the most starts beyond those of the sound home.
FAULTS: dict[str, tuple[dict[int, str], int]] = {
    "single": ({28: SILENT.replace("CONDITION", "true")}, 12),
    "pair": ({21: TOOL, 29: SILENT.replace("CONDITION", "tools.some(({ name }) => name === 'plugin_21')")}, 20),
}


def home_with(culprits: dict[int, str]) -> Path:
    home, names = scratch.new_folder("benchmark"), [f"plugin_{number}" for number in range(PLUGINS)]
    profile = home / "profiles" / "web"
    for number, name in enumerate(names):
        manifest = {"name": name, "version": "1.0.0", "type": "module", "dsh": {"bundle": {"patch": "./patch.yml"}}}
        code, patch = culprits.get(number, TOOL).replace("NAME", name), [{"insert": [{"id": name, "name": name}]}]
        write_files(profile / "node_modules" / name, {"package.json": manifest, "patch.yml": patch, "index.js": code})
    bundles = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app", *names]
    manifest = {"dependencies": dict.fromkeys(names, "1.0.0"), "dsh": {"profile": {"bundles": bundles}}}
    write_files(profile, {"package.json": manifest})
    return home


def measure(culprits: dict[int, str]) -> tuple[float, int]:
    """The seconds that it takes, and how often it starts the host."""
    home, folder, started = home_with(culprits), scratch.new_folder("benchmark"), time.perf_counter()
    command = [sys.executable, "-m", "harness", "doctor", str(home), "--report-dir", str(folder)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    seconds, report = time.perf_counter() - started, read_report(folder)
    named = [name for entry in report.checks for name in entry.culprits]
    if named != [f"plugin_{number}" for number in culprits] or report.exit_code != bool(culprits):
        sys.exit(f"The run gave another verdict, so its figures mean nothing.\n{done.stdout}")
    return seconds, report.host_starts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    _, usual = measure({})  # Warms the cache.
    rounds = [(asyncio.run(time_boot()), measure({})[0]) for _ in range(options.rounds)]
    boot, seconds = (statistics.median(each) for each in zip(*rounds, strict=True))
    print(f"sound: {seconds:.1f} s, boot {boot:.1f} s: ratio {seconds / boot:.1f} (target: at most {MOST_BOOTS})")
    missed = seconds / boot > MOST_BOOTS
    for name, (culprits, target) in FAULTS.items():
        seconds, starts = measure(culprits)
        print(f"{name}: {seconds:.0f} s, {starts - usual} starts more than the sound home (target: at most {target})")
        missed |= starts - usual > target
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
