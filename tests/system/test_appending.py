"""Journals that several processes write lose nothing."""

import subprocess
import sys

from harness.evidence.records import Event
from harness.evidence.store import Store

WRITERS, LINES = 3, 1500
WRITER = """
import pathlib, sys
from harness.evidence.store import Store

store, name = Store(pathlib.Path(sys.argv[1])), sys.argv[2]
print(flush=True)
for number in range(int(sys.stdin.read())):
    store.event(f"{name} {number} {'字' * (number % 200)}")
"""


def test_writers_at_once_keep_every_line_whole_and_in_order(tmp_path):
    store, pipe = Store(tmp_path), subprocess.PIPE
    commands = [[sys.executable, "-c", WRITER, tmp_path, str(name)] for name in range(WRITERS)]
    writers = [subprocess.Popen(command, stdin=pipe, stdout=pipe) for command in commands]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        with writer.stdin:
            writer.stdin.write(b"%d" % LINES)
    for writer in writers:
        with writer:
            store.read("events", Event)  # A reader is not locked out, and sees no half line.

    written = [event.text.split()[:2] for event in store.read("events", Event)]
    for name in map(str, range(WRITERS)):
        assert [int(number) for writer, number in written if writer == name] == list(range(LINES))
