"""Stands for a sandboxed program: `python -I -S outer.py SETTINGS.json FACTS FILE NAME [ARGUMENTS]`.

FACTS is a JSON object, from which the records of this program are made.
"""

import _thread
import contextlib
import json
import os
import resource
import signal
import socket
import sys
import time
from collections.abc import Callable

if __name__ == "__main__":
    # Started with -I -S, Python does not know where our own package is.
    sys.path.append(__file__.rpartition(f"{os.sep}harness{os.sep}")[0])


from harness.system.sandbox import inner, places

PASSED_ON = ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2", "SIGWINCH", "SIGALRM", "SIGABRT")
CANNOT_RUN = 126
PIECE = 1 << 16
MOST_PORTS = 250


def _passed_on() -> list[signal.Signals]:
    return [signal.Signals[name] for name in PASSED_ON]


def _pour(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while piece := source.recv(PIECE):
            sink.sendall(piece)
        sink.shutdown(socket.SHUT_WR)


def _join(inside: socket.socket) -> None:
    with contextlib.suppress(OSError):
        outside = socket.create_connection(inside.getsockname())
        _thread.start_new_thread(_pour, (inside, outside))
        _pour(outside, inside)


def _relay(listener: socket.socket) -> None:
    """The listener is in the sandbox's network, and the server with the same port is in ours."""
    while True:
        _thread.start_new_thread(_join, (listener.accept()[0],))


def _start(options: list[str], ports: list[int], words: list[str]) -> tuple[socket.socket, int, int]:
    """Gives the channel from `inner`, the pipe for signals to it, and a pipe with bubblewrap's complaints."""
    given = inner.given_descriptors()
    channel, far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    # Not by the channel: one that is closed with something unread gives its other end an error, not an end.
    signals_in, signals = os.pipe()
    # Bubblewrap keeps its own three open while any descendant of the program lives, so these go by other numbers.
    stdio, (complaints, complain) = [os.dup(number) for number in range(3)], os.pipe()
    nothing = os.open(os.devnull, os.O_RDWR)
    for each in (far_end.fileno(), signals_in, *stdio):
        os.set_inheritable(each, True)
    for number in (0, 1):
        os.dup2(nothing, number)
    # Whoever starts a program as the leader of a group sends its signals to the group.
    scope = "group" if os.getpgrp() == os.getpid() else "program"
    facts = [str(far_end.fileno()), str(signals_in), " ".join(map(str, stdio)), " ".join(map(str, ports)), scope]
    command = [*options, "--chdir", os.getcwd(), "--", sys.executable, "-I", "-S", inner.__file__, *facts, *words]
    moves = [(os.POSIX_SPAWN_DUP2, complain, 2)]
    os.posix_spawn(command[0], command, inner.given_environment(), file_actions=moves, setsid=True, setsigmask=())
    for each in (*given, *stdio, complain, signals_in, far_end.detach()):
        os.close(each)
    return channel, signals, complaints


def _attend(channel: socket.socket, signals: int, record: Callable[..., None]) -> int | None:
    """Gives the program's exit code, which is negative for a signal, or None if it did not start."""
    has_asked = False

    def pass_on() -> None:
        nonlocal has_asked
        while number := signal.sigwait(_passed_on()):
            has_asked = True
            with contextlib.suppress(OSError):
                os.write(signals, bytes([number]))

    _thread.start_new_thread(pass_on, ())
    said, listeners, *_ = socket.recv_fds(channel, PIECE, MOST_PORTS)
    if not said:
        return None
    os.dup2(0, 2)
    for each in listeners:
        _thread.start_new_thread(_relay, (socket.socket(fileno=each),))
    if (said := channel.recv(PIECE)) == b"network":
        record(kind="network", outcome="stopped")
    while said == b"network":
        said = channel.recv(PIECE)
    code = int(said) if said else -signal.SIGKILL
    if code and not has_asked:
        record(kind="exit", outcome="sandboxed", status=code)
    return code


def main(settings_file: str, facts: str, *words: str) -> int:
    with open(settings_file, "rb") as file:
        settings = json.load(file)

    def record(**more: object) -> None:
        line = json.dumps({"time": time.time(), **json.loads(facts), **more})
        with contextlib.suppress(OSError), open(settings["journal"], "ab", buffering=0) as journal:
            journal.write(f"{line}\n".encode())

    readable = [*settings["readable"], *places.needed_by(words[0], settings["home"])]
    options = [*settings["bubblewrap"], *places.mounts(readable, settings["writable"], settings["read_only"])]
    # The program may be up before we run again, so its signals wait for us from now on.
    signal.pthread_sigmask(signal.SIG_BLOCK, _passed_on())
    channel, signals, complaints = _start(options, settings["ports"], list(words))
    if (code := _attend(channel, signals, record)) is None:
        record(kind="program", outcome="stopped")
        cause = os.read(complaints, PIECE).decode("utf-8", "replace").strip().rpartition("\n")[2]
        name = json.loads(facts)["target"]
        os.write(2, f"{settings['mark']}: program {name} cannot start in the sandbox: {cause}\n".encode())
        return CANNOT_RUN
    if code < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [-code])
        signal.raise_signal(-code)
    return code


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))
