"""One CONNECT to the proxy, on the program's own socket.

It calls the methods of the base type, since an SSLSocket's would already speak TLS.
"""

from __future__ import annotations

import _socket
import os
from _socket import socket as RawSocket

from .. import settings
from ..check_in import warn
from .addresses import endpoint_of
from .ask_recorder import escaped
from .client_reports import new_name
from .failures import error_for, unix_error_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_BLANK_LINE = b"\r\n\r\n"
_KEPT_OPTIONS = (
    (_socket.IPPROTO_TCP, _socket.TCP_NODELAY),
    (_socket.SOL_SOCKET, _socket.SO_KEEPALIVE),
    (_socket.SOL_SOCKET, _socket.SO_REUSEADDR),
)

# By local address, which stays the same when a socket is duplicated or wrapped in TLS.
_peers: dict[Any, Any] = {}
_names: dict[Any, str] = {}
# Told of each tunnel's local address and name, before the proxy is.
on_request: Callable[[Any, str], None] | None = None


def peer_of(sock: RawSocket) -> Any:
    """The address that the program asked for."""
    peer = RawSocket.getpeername(sock)
    if isinstance(peer, tuple) and peer[1:2] == settings.proxy[1:]:
        return _peers.get(RawSocket.getsockname(sock), peer)
    return peer


def name_of(sock: Any) -> str | None:
    """The name under which the recorder knows the socket's connection, if that is a tunnel."""
    try:
        return _names.get(RawSocket.getsockname(sock)) if peer_of(sock) != RawSocket.getpeername(sock) else None
    except (OSError, TypeError):
        return None


class Tunnel:
    """`target` is an IP address with its port, or a Unix socket's path alone."""

    def __init__(self, sock: RawSocket, target: tuple[Any, ...]) -> None:
        self._sock = sock
        self.target = target
        self._head = b""
        self._path: str | None = target[0] if len(target) == 1 else None

    def aim_at_proxy(self) -> tuple[str, int]:
        """Readies the socket, and gives the address to connect it to."""
        if self._sock.family == _socket.AF_INET:
            return settings.proxy
        if RawSocket.getsockname(self._sock)[1]:
            # Once bound to an IPv6 address, it can't reach an IPv4 one.
            self.abandon()
        RawSocket.setsockopt(self._sock, _socket.IPPROTO_IPV6, _socket.IPV6_V6ONLY, 0)
        return f"::ffff:{settings.proxy[0]}", settings.proxy[1]

    def send_request(self) -> None:
        authority = f"unix:{escaped(self._path)}" if self._path else endpoint_of(*self.target[:2])
        missing = "Codeinstances-Missing: 1\r\n" if self._path and not os.path.lexists(self._path) else ""
        name = _names[RawSocket.getsockname(self._sock)] = new_name()
        if on_request:
            on_request(RawSocket.getsockname(self._sock), name)
        request = (
            f"CONNECT {authority} HTTP/1.1\r\nHost: {authority}\r\nCodeinstances-Connection: {name}\r\n{missing}"
            f"Proxy-Authorization: {settings.authorization}\r\nCodeinstances-Shim: 1\r\n\r\n"
        )
        RawSocket.sendall(self._sock, request.encode())

    def read_answer(self) -> bool:
        """Takes what has arrived of the answer, and none of the server's bytes. True once the tunnel is open."""
        arrived = RawSocket.recv(self._sock, 4096, _socket.MSG_PEEK)
        if not arrived:
            raise error_for("closed")
        head, blank_line, _ = (self._head + arrived).partition(_BLANK_LINE)
        self._head += RawSocket.recv(self._sock, len(head + blank_line) - len(self._head))
        if not self._head.endswith(_BLANK_LINE):
            return False
        self._check_answer()
        if self._path:
            _peers[RawSocket.getsockname(self._sock)] = self._path
            return True
        address, port, *rest = self.target
        padding = (*rest, 0, 0)[:2] if self._sock.family == _socket.AF_INET6 else ()
        _peers[RawSocket.getsockname(self._sock)] = (str(address), port, *padding)
        return True

    def abandon(self) -> None:
        """Leaves the socket unconnected, as a failed `connect` does, so that the program can try it again."""
        descriptor = self._sock.fileno()
        if descriptor < 0:
            return
        fresh = RawSocket(self._sock.family)
        try:
            fresh.setblocking(os.get_blocking(descriptor))
            for level, option in _KEPT_OPTIONS:
                fresh.setsockopt(level, option, RawSocket.getsockopt(self._sock, level, option))
            os.dup2(fresh.fileno(), descriptor, os.get_inheritable(descriptor))
        finally:
            fresh.close()

    def _check_answer(self) -> None:
        status, *lines = self._head.decode("latin-1").split("\r\n")
        if status.split()[1:2] == ["200"]:
            return
        for name, _, value in (line.partition(":") for line in lines):
            if name.lower() == "codeinstances-failure":
                raise (unix_error_for if self._path else error_for)(value.strip())
        warn(f"the recorder answered a connection from Python with {status}")
        raise error_for("refused")
