"""The messages on the Unix socket pair between the supervisor and one worker.

The worker sends one message: that it is ready, with the version of what it has loaded, or why it
cannot start. From then on the supervisor sends it client connections, each as a file descriptor
attached to one byte.
"""

import socket
from contextlib import suppress

from model.errors import SetupError

_READY = b"\n"
_MAX_REPORT_BYTES = 2**16


def report_ready(channel: socket.socket, version: str) -> None:
    channel.sendall(_READY + version.encode())


def report_failure(channel: socket.socket, error: Exception) -> None:
    channel.sendall(str(error).encode(errors="replace"))


def wait_until_ready(channel: socket.socket) -> str:
    """Block until the worker reports. Return its version, or raise the reason why it failed."""
    if not (report := channel.recv(_MAX_REPORT_BYTES)).startswith(_READY):
        raise SetupError(report.decode(errors="replace") or "a worker died while it started")
    return report.removeprefix(_READY).decode()


def dismiss(channel: socket.socket) -> None:
    """Tell the worker that it will get no more connections, so that it finishes and exits."""
    with suppress(OSError):  # It has died already.
        channel.shutdown(socket.SHUT_WR)


def send_connection(channel: socket.socket, connection: socket.socket) -> None:
    """Pass a connection to the worker. Raises `OSError` if it refuses connections or has died."""
    socket.send_fds(channel, [b"c"], [connection.fileno()])


def receive_connection(channel: socket.socket) -> socket.socket | None:
    """Return the next connection, or None if this process had no free descriptor for it.

    Raises `EOFError` when no more can come: the worker is dismissed or refuses them, or the
    supervisor has died.
    """
    message, descriptors, *_ = socket.recv_fds(channel, bufsize=1, maxfds=1)
    if not message:
        raise EOFError
    return socket.socket(fileno=descriptors[0]) if descriptors else None


def refuse_connections(channel: socket.socket) -> None:
    """Make further sends fail. Connections that were already sent can still be received."""
    channel.shutdown(socket.SHUT_RD)
