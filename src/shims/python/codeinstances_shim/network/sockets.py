"""Sends every TCP `connect` through the proxy."""

from __future__ import annotations

import _socket
import errno
import sys
from _socket import socket as RawSocket
from weakref import WeakKeyDictionary

from ..replace import replace
from .direct import is_direct, note_server
from .failures import system_error
from .targets import is_routable, is_tcp, resolve_target
from .tunnel import Tunnel, peer_of
from .unix_sockets import connect_unix, database_socket

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Windows has none.
_UNIX = getattr(_socket, "AF_UNIX", None)
# How non-blocking connects failed, until the program asks.
_pending_errors: WeakKeyDictionary[RawSocket, int] = WeakKeyDictionary()
# By the socket's id. Its `connect` only starts the tunnel, and leaves that here for the event loop to finish.
left_to_loop: dict[int, Tunnel | None] = {}


def install(socket: Any) -> None:
    for method in (connect, connect_ex, getpeername, getsockopt, bind, listen):
        replace(socket.socket, method.__name__, method)


def connect(sock: RawSocket, address: Any, /) -> None:
    if sock.family == _UNIX and sock.type == _socket.SOCK_STREAM and (path := database_socket(address)):
        return connect_unix(sock, path)
    if not is_routable(sock, address):
        return RawSocket.connect(sock, address)
    if sock in _pending_errors:
        raise system_error(_pending_errors.pop(sock))
    target = resolve_target(sock, address)
    if is_direct(*target[:2]):
        return RawSocket.connect(sock, target)
    # An audit hook may forbid the connection, and Python would tell it only of the proxy.
    sys.audit("socket.connect", sock, address)
    if id(sock) in left_to_loop:
        tunnel = left_to_loop[id(sock)] = Tunnel(sock, target)
        return RawSocket.connect(sock, tunnel.aim_at_proxy())
    if sock.gettimeout() != 0:
        return _open_tunnel(sock, target)
    # The socket would be writable as soon as it reached the proxy, so the outcome has to be known by then.
    RawSocket.settimeout(sock, None)
    try:
        _open_tunnel(sock, target)
    except _socket.gaierror:
        raise
    except OSError as error:
        _pending_errors[sock] = error.errno or errno.ECONNREFUSED
    finally:
        RawSocket.settimeout(sock, 0)
    raise system_error(errno.EINPROGRESS)


def connect_ex(sock: RawSocket, address: Any, /) -> int:
    try:
        connect(sock, address)
    except _socket.gaierror:
        raise
    except OSError as error:
        if error.errno is None and not isinstance(error, _socket.timeout):
            raise
        return error.errno or errno.EWOULDBLOCK
    return 0


def getpeername(sock: RawSocket, /) -> Any:
    return peer_of(sock)


def getsockopt(sock: RawSocket, /, *args: int) -> Any:
    if args == (_socket.SOL_SOCKET, _socket.SO_ERROR) and sock in _pending_errors:
        return _pending_errors.pop(sock)
    return RawSocket.getsockopt(sock, *args)


def bind(sock: RawSocket, address: Any, /) -> None:
    # uvloop binds here and listens in native code.
    RawSocket.bind(sock, address)
    _note_port(sock)


def listen(sock: RawSocket, /, *backlog: int) -> None:
    RawSocket.listen(sock, *backlog)
    _note_port(sock)


def _note_port(sock: RawSocket) -> None:
    if is_tcp(sock):
        note_server(sock.fileno(), *RawSocket.getsockname(sock)[:2])


def _open_tunnel(sock: RawSocket, target: tuple[Any, ...]) -> None:
    tunnel = Tunnel(sock, target)
    try:
        RawSocket.connect(sock, tunnel.aim_at_proxy())
        tunnel.send_request()
        while not tunnel.read_answer():
            pass
    except BaseException:
        tunnel.abandon()
        raise
