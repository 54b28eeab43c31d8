"""The program's parent in the sandbox: `python -I -S inner.py CHANNEL SIGNALS STDIO PORTS SCOPE FILE NAME [ARGS]`.

It sends `outer` listeners for the run's own ports, word of any use of the network, and the program's status. Each byte
from the pipe SIGNALS is a signal for the program or, if SCOPE is `group`, for its group.
"""

import _thread
import contextlib
import errno
import os
import signal
import socket
import sys
import time
from collections.abc import Sequence

LOOK_SECONDS = 0.1
# The kernel counts each packet that had nowhere to go.
DEAD_ENDS = (b"OutNoRoutes", b"AttemptFails", b"NoPorts")


def given_environment() -> dict[bytes, bytes]:
    """Python adds to its own as it starts."""
    with open("/proc/self/environ", "rb") as file:
        return {name: value for name, _, value in (each.partition(b"=") for each in file.read().split(b"\0")) if name}


def given_descriptors() -> list[int]:
    numbers = map(int, os.listdir("/proc/self/fd"))
    return [each for each in numbers if each > 2 and os.path.exists(f"/proc/self/fd/{each}")]


def _has_tried_the_network() -> bool:
    with open("/proc/net/snmp", "rb") as file:
        rows = [line.split() for line in file]
    counts = (
        pair for names, values in zip(rows[::2], rows[1::2], strict=True) for pair in zip(names, values, strict=True)
    )
    return any(name in DEAD_ENDS and value != b"0" for name, value in counts)


def _watch_network(channel: socket.socket) -> None:
    while not _has_tried_the_network():
        time.sleep(LOOK_SECONDS)
    _tell(channel, b"network")


def _tell(channel: socket.socket, news: bytes, descriptors: Sequence[int] = ()) -> None:
    """`outer` may have been killed at any moment, and we must still end the program then."""
    with contextlib.suppress(ConnectionError):
        socket.send_fds(channel, [news], descriptors)


def _pass_on_signals(signals: int, receiver: int) -> None:
    while number := os.read(signals, 1):
        os.kill(receiver, number[0])
    # Only SIGKILL ends `outer` before the program.
    os.kill(receiver, signal.SIGKILL)


def _start(file: str, arguments: list[str], stdio: list[int]) -> int:
    moves: list[tuple[int, ...]] = [(os.POSIX_SPAWN_DUP2, each, number) for number, each in enumerate(stdio)]
    try:
        defaults = (signal.SIGPIPE, signal.SIGXFSZ)
        return os.posix_spawn(file, arguments, given_environment(), file_actions=moves, setpgroup=0, setsigdef=defaults)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
        # As the system does for a script that names no interpreter.
        return _start("/bin/sh", ["sh", file, *arguments[1:]], stdio)


def main(channel_number: str, signals: str, stdio_numbers: str, ports: str, scope: str, file: str, *words: str) -> None:
    given = given_descriptors()
    channel, stdio = socket.socket(fileno=int(channel_number)), [int(each) for each in stdio_numbers.split()]
    for each in (channel.fileno(), int(signals), *stdio):
        os.set_inheritable(each, False)
    listeners = [socket.create_server(("127.0.0.1", int(port))) for port in ports.split()]
    program = _start(file, list(words), stdio)
    _tell(channel, b"started", [listener.fileno() for listener in listeners])
    # Whoever reads a pipe learns of its end only once every copy is closed.
    for each in set(given) - {channel.fileno(), int(signals)}:
        os.close(each)
    _thread.start_new_thread(_pass_on_signals, (int(signals), -program if scope == "group" else program))
    _thread.start_new_thread(_watch_network, (channel,))
    code = os.waitstatus_to_exitcode(os.waitpid(program, 0)[1])
    if _has_tried_the_network():
        _tell(channel, b"network")
    _tell(channel, b"%d" % code)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
