"""`dsh-e2e check --against`, with and without the old version's record in the cache, against a plain check."""

import argparse
import json
import os
import shutil
import statistics
import sys
from pathlib import Path

from benchmarks.check import PLUGIN, measure
from harness.system import scratch

TARGETS = {"first time": 2.5, "cached": 1.3}


def old_version() -> Path:
    """One that no run has seen, in which a tool has another description."""
    folder = Path(shutil.copytree(PLUGIN, scratch.new_folder("benchmark") / "old"))
    manifest = json.loads((folder / "package.json").read_bytes()) | {"description": os.urandom(8).hex()}
    (folder / "package.json").write_text(json.dumps(manifest), encoding="utf-8")
    code = (folder / "index.js").read_text(encoding="utf-8")
    if (changed := code.replace("description: '", "description: 'Earlier: ", 1)) == code:
        sys.exit(f"{PLUGIN} has no description to change.")
    (folder / "index.js").write_text(changed, encoding="utf-8")
    return folder


def one_round() -> tuple[float, ...]:
    old = old_version()
    return measure(PLUGIN).seconds, *(measure(PLUGIN, "--against", old).seconds for _ in TARGETS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    count, missed = parser.parse_args().rounds, False
    measure(PLUGIN, "--quick")  # Warms the cache.
    plain, *others = (statistics.median(each) for each in zip(*(one_round() for _ in range(count)), strict=True))
    for (name, target), seconds in zip(TARGETS.items(), others, strict=True):
        print(f"{name}: {seconds:.1f} s, plain {plain:.1f} s: ratio {seconds / plain:.2f} (target: at most {target})")
        missed |= seconds / plain > target
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
