"""Tells the recorder whose a connection is, before each new owner sends on it.

A Python client sends from the thread or task that wants the answer, so the running code's scope is the call's.
"""

from __future__ import annotations

import sys
from _contextvars import ContextVar
from _socket import socket as RawSocket

from ..network import tunnel
from ..replace import replace, set_member
from . import journal
from .scope import UNKNOWN, owner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# The HTTP/2 streams whose heads are among the bytes that the running code is about to send, each with its owner.
outgoing_streams: ContextVar[list[tuple[int, str]] | None] = ContextVar("codeinstances_streams", default=None)

# By local address, which stays the same when a socket is wrapped in TLS or handed to uvloop.
_connections: dict[Any, _Connection] = {}


class _Connection:
    def __init__(self, name: str) -> None:
        self._name = name
        self._owner = ""
        # Counted only in Redis's protocol, where a client may send one caller's command behind another's.
        self._offset: int | None = None
        self._is_new = True
        self._has_streams = False
        self._claim(owner())

    def before_sending(self, data: Any) -> None:
        if streams := outgoing_streams.get():
            outgoing_streams.set(None)
            self._has_streams = True
            for stream, sender in streams:
                journal.write(sender, "sends", {"connection": self._name, "offset": stream})
        if self._is_new and isinstance(data, (bytes, bytearray, memoryview)) and data[:1] == b"*":
            self._offset = 0
        self._is_new = False
        if not self._has_streams and (sender := owner()) != self._owner:
            self._claim(UNKNOWN if _is_in_callback() else sender)
        journal.flush()

    def count(self, size: int) -> None:
        if self._offset is not None:
            self._offset += size

    def _claim(self, sender: str) -> None:
        self._owner = sender
        offset = {} if self._offset is None else {"offset": self._offset}
        journal.write(sender, "sends", {"connection": self._name, **offset})


def _is_in_callback() -> bool:
    """An event loop's callback runs in the scope that happened to schedule it, and may send for any other."""
    asyncio = sys.modules.get("asyncio")
    loop = asyncio and asyncio.events._get_running_loop()
    return bool(asyncio and loop and asyncio.current_task(loop) is None)


def _note_tunnel(address: Any, name: str) -> None:
    _connections[address] = _Connection(name)


def install(module: Any) -> None:
    if module.__name__ == "socket":
        tunnel.on_request = _note_tunnel
        for name in ("send", "sendall", "sendmsg"):
            _watch(module.socket, name)
    elif module.__name__ == "ssl":
        # Its `sendall` goes through `send`.
        for name in ("send", "write"):
            _watch(module.SSLSocket, name)
    elif module.__name__ == "OpenSSL.SSL":
        # It writes to the socket in native code.
        for name in ("send", "write", "sendall"):
            _watch(module.Connection, name, lambda connection: connection._socket)
    else:
        for name in ("write", "writelines"):
            _watch_uvloop(module.loop.UVStream, name)


def _watch(socket_class: type, name: str, socket_of: Callable[[Any], Any] = lambda sock: sock) -> None:
    native = getattr(socket_class, name)

    def send(sock: Any, /, *args: Any, **kwargs: Any) -> Any:
        try:
            connection = _connections.get(RawSocket.getsockname(socket_of(sock)))
        except (OSError, TypeError):
            connection = None
        if connection is None or not args:
            return native(sock, *args, **kwargs)
        connection.before_sending(_first_piece(args[0]))
        size = native(sock, *args, **kwargs)
        connection.count(memoryview(args[0]).nbytes if size is None else size)
        return size

    replace(socket_class, name, send)


def _watch_uvloop(stream_class: type, name: str) -> None:
    native = getattr(stream_class, name)

    def write(stream: Any, data: Any) -> Any:
        connection = _connections.get(stream.get_extra_info("sockname"))
        if connection is None:
            return native(stream, data)
        pieces = [data] if name == "write" else list(data)
        connection.before_sending(_first_piece(pieces))
        result = native(stream, data if name == "write" else pieces)
        connection.count(sum(memoryview(piece).nbytes for piece in pieces))
        return result

    set_member(stream_class, name, write)


def _first_piece(data: Any) -> Any:
    return data[0] if isinstance(data, (list, tuple)) and data else data
