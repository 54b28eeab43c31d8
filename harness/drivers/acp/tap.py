"""Sits on the pipe between an ACP client and an engine, and journals every line in both directions.

Run as `python -I -S tap.py LAUNCH.json [MORE ENGINE ARGUMENTS]`. A bridge passes on a command and its arguments and
may scrub the environment, so the launch file holds the rest. It imports no other package, to start quickly.
"""

import contextlib
import io
import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from typing import IO

if __name__ == "__main__":
    # Started with -I -S, Python does not know where our own package is.
    sys.path.append(__file__.rpartition(f"{os.sep}harness{os.sep}")[0])

from harness.system import appending, batch, job

GRACE_SECONDS = 2
LONGEST_LINE = 1 << 26
LONGEST_JUNK = 2000
# A program that prints without end must not fill the disk.
MOST_JUNK_LINES = 1000
MOST_STDERR_BYTES = 1 << 20


class Tap:
    def __init__(self, journal: str, stderr_log: str) -> None:
        self._journal = journal
        self._stderr_log = stderr_log
        self._junk_lines = 0
        self._stderr_bytes = 0

    def record(self, event: str, **fields: object) -> None:
        entry = {"time": time.time(), "pid": os.getpid(), "event": event, **fields}
        line = json.dumps(entry, ensure_ascii=False, allow_nan=False) + "\n"
        append(self._journal, line.encode("utf-8", "replace"))

    def record_line(self, sender: str, line: bytes) -> None:
        with contextlib.suppress(ValueError, RecursionError):
            message = json.loads(line)
            if isinstance(message, dict) and "jsonrpc" in message:
                self.record("frame", sender=sender, message=message)
                return
        if line.strip() and self._junk_lines < MOST_JUNK_LINES:
            self._junk_lines += 1
            self.record("junk", sender=sender, text=line[:LONGEST_JUNK].decode("utf-8", "replace").rstrip())

    def record_stderr(self, chunk: bytes) -> None:
        if self._stderr_bytes < MOST_STDERR_BYTES:
            self._stderr_bytes += len(chunk)
            append(self._stderr_log, chunk)


def append(path: str, data: bytes) -> None:
    # Losing the evidence must not break the pipe.
    with contextlib.suppress(OSError):
        appending.append(path, data)


def lines(stream: IO[bytes]) -> Iterable[bytes]:
    """A longer line comes in pieces, so that a program that never ends one cannot fill the memory."""
    return iter(lambda: stream.readline(LONGEST_LINE), b"")


def forward(pieces: Iterable[bytes], target: int, record: Callable[[bytes], None]) -> None:
    """Record each piece before passing it on, so that whoever sees a frame can already find it in the journal."""
    with contextlib.suppress(OSError):
        for piece in pieces:
            record(piece)
            rest = memoryview(piece)
            while rest:
                rest = rest[os.write(target, rest) :]


def in_background(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


def end_tree(engine: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        engine.kill()  # Its descendants end with the tap's job.
    else:
        with contextlib.suppress(OSError):
            os.killpg(engine.pid, signal.SIGKILL)


def outlives_stdin(faults_file: str) -> bool:
    """The scripted engine's fault of this name is the tap's doing, so that killing the tap still ends the engine."""
    with contextlib.suppress(OSError, ValueError), io.FileIO(faults_file) as file:
        return "outlives-stdin" in json.load(file)
    return False


def relay(engine: "subprocess.Popen[bytes]", tap: Tap, faults_file: str) -> int:
    stdin, stdout, stderr = engine.stdin, engine.stdout, engine.stderr
    assert stdin
    assert stdout
    assert stderr

    def wind_down() -> None:
        with contextlib.suppress(OSError):
            stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            engine.wait(GRACE_SECONDS)
        end_tree(engine)

    def from_client() -> None:
        forward(lines(sys.stdin.buffer), stdin.fileno(), lambda line: tap.record_line("client", line))
        if not outlives_stdin(faults_file):
            wind_down()

    signal.signal(signal.SIGTERM, lambda *_: in_background(wind_down))
    signal.signal(signal.SIGINT, lambda *_: in_background(wind_down))
    in_background(from_client)
    outputs = [
        in_background(lambda: forward(lines(stdout), 1, lambda line: tap.record_line("engine", line))),
        in_background(lambda: forward(iter(lambda: os.read(stderr.fileno(), 1 << 16), b""), 2, tap.record_stderr)),
    ]
    code = engine.wait()
    end_tree(engine)
    for output in outputs:
        output.join(GRACE_SECONDS)  # A child in another group may hold the pipe open.
    return code


def main() -> int:
    with io.FileIO(sys.argv[1]) as file:
        launch = json.load(file)
    tap = Tap(launch["journal"], launch["stderr"])
    command = launch["command"] + sys.argv[2:]
    # The marks by which the harness finds the processes that it has to end.
    env = launch["env"] | {name: value for name, value in os.environ.items() if name.startswith("E2E_HARNESS_")}
    pipe = subprocess.PIPE
    job.end_descendants_at_exit()
    try:
        words, env = batch.launchable(command, env)
        engine = subprocess.Popen(words, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
    except OSError as error:
        reason = f"cannot start {command[0]}: {error.strerror}"
        tap.record("exit", code=127, text=reason)
        os.write(2, f"{reason}\n".encode("utf-8", "replace"))
        return 127
    tap.record("start", text=launch["name"])
    code = relay(engine, tap, launch["faults"])
    tap.record("exit", code=code)
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    # A normal exit would wait for the lock of stdin, which a thread holds while it reads.
    os._exit(main())
