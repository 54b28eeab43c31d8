"""`dsh-e2e run routing bridge` on the reference bridge, against the same command in the first release."""

import argparse
import io
import os
import statistics
import subprocess
import sys
import time
import zipfile
from pathlib import Path

from harness.system import scratch

ROOT = Path(__file__).resolve().parents[1]
FIRST_RELEASE = "069ebe9"
TARGET = 1.5


def check_out(revision: str) -> Path:
    archive = subprocess.run(["git", "archive", "--format=zip", revision], cwd=ROOT, stdout=subprocess.PIPE, check=True)
    folder = scratch.new_folder("release")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
    # The engine starts in an empty environment, where the installed package would stand in for this one.
    for recipe in folder.rglob("recipes/scripted.yaml"):
        with_path = recipe.read_text("utf-8").replace("env:\n", f"env:\n  PYTHONPATH: '{folder}'\n")
        recipe.write_text(with_path, "utf-8")
    return folder


def time_suites(source: Path) -> float:
    command = [sys.executable, "-m", "harness", "run", "routing", "bridge"]
    env, folder = os.environ | {"PYTHONPATH": str(source)}, scratch.new_folder("benchmark")
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        sys.exit(f"The suites of {source} did not pass, so their time means nothing.\n{done.stdout}{done.stderr}")
    return time.perf_counter() - started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    sources = (check_out(FIRST_RELEASE), ROOT)
    rounds = [[time_suites(source) for source in sources] for _ in range(parser.parse_args().rounds)]
    then, now = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"first release {then:.1f} s, now {now:.1f} s: ratio {now / then:.2f} (target: at most {TARGET})")
    return int(now / then > TARGET)


if __name__ == "__main__":
    sys.exit(main())
