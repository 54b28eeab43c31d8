"""The default set, or the suites named, with one worker and with two. Also compares their verdicts."""

import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from harness.report.model import read_report


def measure(*pytest_arguments: str) -> tuple[float, Counter[tuple[str, str, str, bool]]]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "harness", "run", *sys.argv[1:], "--report-dir=.", "--", *pytest_arguments]
        started = time.perf_counter()
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        seconds = time.perf_counter() - started
        return seconds, Counter(
            (each.test, each.id, each.verdict, each.known) for each in read_report(Path(folder)).checks
        )


def main() -> None:
    (one, verdicts), (two, parallel_verdicts) = measure(), measure("-n", "2")
    print(f"one worker {one:.0f} s, two {two:.0f} s, speed-up {one / two:.2f} (target 1.4)")
    if verdicts != parallel_verdicts:
        sys.exit(f"the verdicts differ: {(verdicts - parallel_verdicts) + (parallel_verdicts - verdicts)}")
    print(f"both gave the same {verdicts.total()} verdicts")


if __name__ == "__main__":
    main()
