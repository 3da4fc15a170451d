"""Sends connections to a database's Unix socket through the proxy.

Other Unix sockets are left to the gate, since programs pass descriptors over them and the proxy can't.
"""

from __future__ import annotations

import _socket
import os
import sys
from _socket import socket as RawSocket

from .. import settings
from ..contacts import note_try
from .tunnel import Tunnel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

_REDIS_NAMES = ("redis", "valkey", "keydb", "dragonfly")


def database_socket(address: object) -> str | None:
    """Its whole path, if the name or the caller says that a database listens there."""
    if not isinstance(address, (str, bytes)) or address[:1] in ("", b"", "\0", b"\0"):
        return None
    path = os.fsdecode(address)
    is_database = names_database(path) or _is_called_by_redis()
    if is_database:
        note_try()
    return os.path.join(os.getcwd(), path) if is_database and may_stand_for_process() else None


def names_database(path: str) -> bool:
    name = os.path.basename(path)
    return name.startswith(".s.PGSQL.") or _names_redis(name)


def may_stand_for_process() -> bool:
    """A server may let clients in by their user, and the recorder would connect as its own."""
    try:
        return not settings.is_idle() and os.stat(settings.folder).st_uid == os.geteuid()
    except OSError:
        return not settings.released()


def connect_unix(sock: RawSocket, path: str) -> None:
    """Puts a tunnel in the place of the socket's descriptor. Like any connection to a Unix socket, it takes no time."""
    sys.audit("socket.connect", sock, path)
    carrier = RawSocket()
    try:
        carrier.settimeout(None)
        carrier.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
        tunnel = Tunnel(carrier, (path,))
        carrier.connect(settings.proxy)
        tunnel.send_request()
        while not tunnel.read_answer():
            pass
        descriptor = sock.fileno()
        carrier.setblocking(os.get_blocking(descriptor))
        os.dup2(carrier.fileno(), descriptor, os.get_inheritable(descriptor))
    finally:
        carrier.close()


def _names_redis(text: str) -> bool:
    return any(name in text.lower() for name in _REDIS_NAMES)


def _is_called_by_redis() -> bool:
    """Only the nearest caller counts, since a queue that is built on Redis may be beneath all of a program."""
    frame: FrameType | None = sys._getframe()
    while frame:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package not in ("socket", "asyncio", "anyio", __name__.partition(".")[0]):
            return _names_redis(package)
        frame = frame.f_back
    return False
