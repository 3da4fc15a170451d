"""Finds the process's connections by their descriptors, so that those of native code are among them."""

from __future__ import annotations

import os
import socket
import stat
from _socket import socket as RawSocket
from contextlib import contextmanager, suppress
from typing import NamedTuple

from ..network.addresses import is_loopback
from ..network.unix_sockets import names_database

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


# A socket's inode and its own address. Not every system gives each socket an inode.
Identity = tuple[int, object]


class Connection(NamedTuple):
    descriptor: int
    identity: Identity
    # A Unix socket's path stands as the host, with the port 0.
    host: str
    port: int

    def peer(self) -> str:
        return f"{self.host}:{self.port}" if self.port else self.host


def outward_connections() -> list[Connection]:
    """Those over TCP and to a database's Unix socket, apart from any with both ends in this process, or accepted."""
    found: list[tuple[Connection, int]] = []
    listening: set[int] = set()
    for descriptor in map(int, os.listdir("/dev/fd")):
        # Another thread may close it meanwhile, and one was the listing's own.
        with suppress(OSError):
            if not stat.S_ISSOCK(os.fstat(descriptor).st_mode):
                continue
            with borrowed(descriptor) as sock:
                if sock.type != socket.SOCK_STREAM:
                    continue
                if sock.family in (socket.AF_INET, socket.AF_INET6):
                    own_port = sock.getsockname()[1]
                    if peer := _peer_of(sock):
                        found.append((Connection(descriptor, identity_of(sock), *peer[:2]), own_port))
                    else:
                        listening.add(own_port)
                elif names_database(path := os.fsdecode(sock.getpeername())):
                    found.append((Connection(descriptor, identity_of(sock), path, 0), -1))
    own_ports = listening | {port for _, port in found}
    return [
        one for one, port in found if port not in listening and not (one.port in own_ports and is_loopback(one.host))
    ]


def identity_of(sock: RawSocket) -> Identity:
    return os.fstat(sock.fileno()).st_ino, RawSocket.getsockname(sock)


def inode_at(descriptor: int) -> int | None:
    try:
        return os.fstat(descriptor).st_ino
    except OSError:
        return None


@contextmanager
def borrowed(descriptor: int) -> Iterator[RawSocket]:
    """A socket object for a descriptor that is someone else's."""
    is_blocking = os.get_blocking(descriptor)
    sock = RawSocket(fileno=descriptor)
    try:
        yield sock
    finally:
        sock.detach()
        # With a default timeout, making the object has changed this.
        os.set_blocking(descriptor, is_blocking)


def _peer_of(sock: RawSocket) -> tuple[str, int] | None:
    try:
        peer: tuple[str, int] = sock.getpeername()
    except OSError:
        return None
    return peer
