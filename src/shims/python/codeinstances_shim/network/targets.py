"""Decides where a `connect` goes."""

from __future__ import annotations

import _socket
from _socket import socket as RawSocket

from ..replace import original_of
from .addresses import named
from .direct import is_exempt
from .lookups import look_up, name_to_look_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_native_getaddrinfo = original_of(_socket.getaddrinfo)


def is_tcp(sock: RawSocket) -> bool:
    return sock.family in (_socket.AF_INET, _socket.AF_INET6) and sock.type == _socket.SOCK_STREAM


def is_routable(sock: RawSocket, address: object) -> bool:
    """False also where the call is mistaken, so that Python refuses it in its own words."""
    if not is_tcp(sock) or not isinstance(address, tuple) or sock.fileno() < 0:
        return False
    if not 2 <= len(address) <= (2 if sock.family == _socket.AF_INET else 4):
        return False
    host, port = address[:2]
    if not isinstance(host, (str, bytes, bytearray)) or not isinstance(port, int) or not 0 < port < 65536:
        return False
    return not _is_connected(sock) and not is_exempt(port)


def resolve_target(sock: RawSocket, address: tuple[Any, ...]) -> tuple[Any, ...]:
    """The same address with an IP address for its host."""
    host, port, *rest = address
    name = name_to_look_up(host)
    if name is not None:
        host = named(look_up(name, sock.family)[0], name, port)
    elif not host:
        host = "127.0.0.1" if sock.family == _socket.AF_INET else "::1"
    else:
        # Raises for an address of the other family, and spells out short forms such as 127.1.
        found = _native_getaddrinfo(host, None, sock.family, 0, 0, _socket.AI_NUMERICHOST)[0][4][0]
        host = host if found == host else found
    return (host, int(port), *rest)


def _is_connected(sock: RawSocket) -> bool:
    try:
        RawSocket.getpeername(sock)
    except OSError:
        return False
    return True
