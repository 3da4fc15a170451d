"""Moves a replayed server to a port of its own, where no other copy is in its way and no real client finds it."""

from __future__ import annotations

import _socket
import errno

from .. import settings
from ..replace import replace
from . import journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_replayed = settings.scopes.get("replayed", {})
IS_REPLAYED_REQUEST = _replayed.get("kind") == "request"

# By the path in use, the Unix socket that the program asked for.
_asked_paths: dict[str, str] = {}


def install(socket: Any) -> None:
    if not IS_REPLAYED_REQUEST:
        return
    native = socket.socket.bind

    def bind(sock: Any, address: Any, /) -> None:
        if sock.type != _socket.SOCK_STREAM or not isinstance(address, (tuple, str)):
            return native(sock, address)  # type: ignore[no-any-return]
        if isinstance(address, str):
            native(sock, address)
            return _announce(_asked_paths.get(address, address), address)
        asked = str(address[1])
        try:
            # The program may connect to its other servers by their ports, so those move only if they must.
            if asked == _replayed.get("listener"):
                raise OSError(errno.EADDRINUSE, "")
            native(sock, address)
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EADDRNOTAVAIL, errno.EACCES):
                raise
            native(sock, _free_loopback_port(sock))
        _announce(asked, str(sock.getsockname()[1]))

    replace(socket.socket, "bind", bind)


def _free_loopback_port(sock: Any) -> tuple[str, int]:
    # With these, the system may hand out a port that another replay has bound but doesn't listen on yet.
    for option in ("SO_REUSEADDR", "SO_REUSEPORT"):
        if hasattr(_socket, option):
            sock.setsockopt(_socket.SOL_SOCKET, getattr(_socket, option), 0)
    if sock.family == _socket.AF_INET:
        return ("127.0.0.1", 0)
    sock.setsockopt(_socket.IPPROTO_IPV6, _socket.IPV6_V6ONLY, 0)
    return ("::ffff:127.0.0.1", 0)


def _announce(asked: str, at: str) -> None:
    if at.isdigit() or at.startswith("/"):
        journal.write(journal.process_id(), "listening", {"asked": asked, "at": at})


def moved_path(asked: str) -> str:
    """For a server's Unix socket. A server removes whatever is at its path, so this has to come before `bind`."""
    if not IS_REPLAYED_REQUEST or asked.startswith(settings.folder):
        return asked
    path = f"{settings.folder}/server{len(_asked_paths)}"
    _asked_paths[path] = asked
    return path


def as_recorded(client: Any, server: Any) -> tuple[Any, Any]:
    """A request's two addresses, as the program is to see them."""
    if not IS_REPLAYED_REQUEST:
        return client, server
    host, _, port = _replayed.get("client", "").rpartition(":")
    listener = _replayed.get("listener", "")
    return (
        (host, int(port)) if host and port.isdigit() else client,
        (server[0], int(listener)) if server and listener.isdigit() else server,
    )
