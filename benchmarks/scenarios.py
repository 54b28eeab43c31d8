"""200 scenario files against 20: the cost of each, and the memory of the harness and of its host.

python -m benchmarks.scenarios [FEW MANY]
"""

import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

ROUNDS = 3
SCENARIO = """\
dsh-scenario: 1
steps:
  - new: standard
  - prompt: Question {number}
    replies: [{{call: working_directory}}, Answer {number}]
  - expect: {{reply: Answer {number}, result: {{tool: working_directory}}, log: valid}}
"""


@dataclass
class Cost:
    seconds: float = 0
    harness_mb: float = 0
    host_mb: float = 0


def measure(count: int) -> Cost:
    cost = Cost()
    with tempfile.TemporaryDirectory() as folder:
        for number in range(count):
            Path(folder, f"{number:04}.yaml").write_text(SCENARIO.format(number=number), encoding="utf-8")
        started = time.monotonic()
        run = psutil.Popen([sys.executable, "-m", "harness", "run", "."], cwd=folder, stdout=subprocess.DEVNULL)
        while run.poll() is None:
            with contextlib.suppress(psutil.Error):
                cost.harness_mb = max(cost.harness_mb, run.memory_info().rss / 1e6)
                cost.host_mb = max([cost.host_mb, *(child.memory_info().rss / 1e6 for child in run.children())])
            time.sleep(0.1)
        cost.seconds = time.monotonic() - started
    if run.returncode:
        sys.exit(f"the run of {count} scenarios exited with {run.returncode}")
    return cost


def main() -> None:
    few, many = map(int, sys.argv[1:3]) if len(sys.argv) > 2 else (20, 200)
    counts = (1, few, many)
    rounds = [[measure(count) for count in counts] for _ in range(ROUNDS)]
    one, small, large = (
        Cost(*(statistics.median(values) for values in zip(*(vars(cost).values() for cost in side), strict=True)))
        for side in zip(*rounds, strict=True)
    )
    for count, cost in zip(counts, (one, small, large), strict=True):
        print(
            f"{count:4} scenarios: {cost.seconds:.1f} s, harness {cost.harness_mb:.0f} MB, host {cost.host_mb:.0f} MB"
        )
    print(f"cost of each, {many} against {few}: {large.seconds / many / (small.seconds / few):.2f} (target: at most 1)")
    # The boot is shared by more files in the larger run, which would hide a cost that grows.
    further = (large.seconds - one.seconds) / (many - 1) / ((small.seconds - one.seconds) / (few - 1))
    print(f"the same without the start and the first scenario: {further:.2f} (target: about 1 or less)")
    print(f"peak memory of the harness: {large.harness_mb / small.harness_mb:.2f} times (target: about 1)")
    print(f"peak memory of the host: {large.host_mb / small.host_mb:.2f} times (target: about 1)")


if __name__ == "__main__":
    main()
