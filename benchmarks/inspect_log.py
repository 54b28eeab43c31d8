"""Time `dsh-e2e inspect` against a bare loop that unpacks a log and parses each row.

python -m benchmarks.inspect_log [ROWS]
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import zstandard

from tests.log_oracle.builder import LogBuilder

ROUNDS = 3
BARE_LOOP = """
import io, json, sys, zstandard
with open(sys.argv[1], "rb") as file:
    for line in io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)):
        json.loads(line)
"""


def write_long_log(path: Path, rows: int) -> None:
    """Turns of two tool calls, a frame each. The rows are shorter than a real log's, which favours the bare loop."""
    log, compressor = LogBuilder(), zstandard.ZstdCompressor(write_checksum=True)
    with path.open("wb") as file:
        file.write(compressor.compress(json.dumps(log.header).encode() + b"\n"))
        while log.seq < rows:
            read = ("read", {"file_path": f"src/module_{log.seq}.py"}, "def main():\n    return 0\n" * 12)
            search = ("mcp__docs__search", {"query": f"question {log.seq}"}, "One line of a result. " * 12)
            log.turn(f"Please look at module {log.seq}.", "It returns zero, as it should. " * 6, read, search)
            text = "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in log.rows)
            file.write(compressor.compress(text.encode()))
            log.rows.clear()


def cpu_seconds(*arguments: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 500_000
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "session.v4.jsonl.zstd")
        inspect = ("-m", "harness", "inspect", log)
        write_long_log(log, rows)
        rounds = [
            (cpu_seconds("-c", BARE_LOOP, log), cpu_seconds(*inspect), cpu_seconds(*inspect, "--json"))
            for _ in range(ROUNDS)
        ]
        bare, text, as_json = map(statistics.median, zip(*rounds, strict=True))
        print(f"{rows:,} rows, CPU seconds: bare loop {bare:.2f}, inspect {text:.2f}, inspect --json {as_json:.2f}")
        print(f"ratio: {text / bare:.2f}, with --json {as_json / bare:.2f} (target: at most 1.5)")
        print(f"peak memory: {peak_megabytes():.0f} MB (target: under 200 at 500,000 rows)")
        write_long_log(log, 10 * rows)
        growth = cpu_seconds(*inspect) / text
        print(f"ten times the rows: {growth:.1f} times the time (target: about 10), {peak_megabytes():.0f} MB")


if __name__ == "__main__":
    main()
