"""The program that a client starts as the stdio witness: `python -I -S relay.py PORT`.

It joins its stdin and stdout to the SDK's server inside the harness. A server process of its own would import the SDK
at each start, which takes over a second, and DSH starts each server twice.
"""

import contextlib
import os
import socket
import sys
import threading

TOKEN_VARIABLE = "DSH_E2E_WITNESS_TOKEN"


def upload(link: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while chunk := os.read(0, 1 << 16):
            link.sendall(chunk)
        link.shutdown(socket.SHUT_WR)


def main() -> None:
    with contextlib.suppress(ConnectionError), socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as link:
        link.sendall(f"{os.environ.get(TOKEN_VARIABLE, '')}\n".encode())
        threading.Thread(target=upload, args=[link], daemon=True).start()
        while chunk := link.recv(1 << 16):
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
