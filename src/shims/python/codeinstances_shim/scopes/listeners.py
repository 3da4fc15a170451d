"""Tells the recorder where the program listens.

A replayed server is moved to a port of its own, where no other copy is in its way and no real client finds it.
"""

from __future__ import annotations

import _socket
import errno
from _weakrefset import WeakSet

from .. import settings
from ..replace import replace
from . import journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_replayed = settings.scopes.get("replayed", {})
# A job's program may be a server too.
IS_REPLAYED = bool(_replayed)

# By the path in use, the Unix socket that the program asked for.
_asked_paths: dict[str, str] = {}
# The sockets that asked for any free port, until they turn out to be a server's.
_any_port: WeakSet[Any] = WeakSet()


def install(socket: Any) -> None:
    native_bind = socket.socket.bind

    def bind(sock: Any, address: Any, /) -> None:
        is_port = isinstance(address, tuple) and len(address) > 1 and sock.family in (_socket.AF_INET, _socket.AF_INET6)
        if sock.type != _socket.SOCK_STREAM or not (is_port or isinstance(address, str)):
            return native_bind(sock, address)  # type: ignore[no-any-return]
        if isinstance(address, str):
            native_bind(sock, address)
            return _announce(_asked_paths.get(address, address), address)
        if IS_REPLAYED:
            _bind_out_of_the_way(native_bind, sock, address)
        else:
            native_bind(sock, address)
        if address[1] == 0:
            # Most of these never listen. urllib3 binds one as it is imported, to see whether there is IPv6.
            _any_port.add(sock)
        else:
            _announce(str(address[1]), str(sock.getsockname()[1]))

    replace(socket.socket, "bind", bind)
    # uvloop takes the descriptor and listens in native code, and a server may leave listening to its workers.
    for name in ("listen", "detach", "set_inheritable"):
        _announce_before(socket.socket, name)


def _bind_out_of_the_way(native_bind: Any, sock: Any, address: tuple[Any, ...]) -> None:
    if hasattr(_socket, "SO_REUSEPORT"):
        # With this, it would share a running copy's port, and get some of its clients.
        sock.setsockopt(_socket.SOL_SOCKET, _socket.SO_REUSEPORT, 0)
    try:
        # The program may connect to its other servers by their ports, so those move only if they must.
        if str(address[1]) == _replayed.get("listener"):
            raise OSError(errno.EADDRINUSE, "")
        native_bind(sock, address)
    except OSError as error:
        if error.errno not in (errno.EADDRINUSE, errno.EADDRNOTAVAIL, errno.EACCES):
            raise
        native_bind(sock, _free_loopback_port(sock))


def _announce_before(socket_class: type, name: str) -> None:
    native = getattr(socket_class, name)

    def method(sock: Any, /, *args: Any, **kwargs: Any) -> Any:
        if _any_port and sock in _any_port and sock.fileno() >= 0 and not _is_connected(sock):
            _any_port.discard(sock)
            _announce("0", str(sock.getsockname()[1]))
        return native(sock, *args, **kwargs)

    replace(socket_class, name, method)


def _is_connected(sock: Any) -> bool:
    try:
        return bool(_socket.socket.getpeername(sock))
    except OSError:
        return False


def _free_loopback_port(sock: Any) -> tuple[str, int]:
    # With this, the system may hand out a port that another replay has bound but doesn't listen on yet.
    sock.setsockopt(_socket.SOL_SOCKET, _socket.SO_REUSEADDR, 0)
    if sock.family == _socket.AF_INET:
        return ("127.0.0.1", 0)
    sock.setsockopt(_socket.IPPROTO_IPV6, _socket.IPV6_V6ONLY, 0)
    return ("::ffff:127.0.0.1", 0)


def _announce(asked: str, at: str) -> None:
    if at.isdigit() or at.startswith("/"):
        journal.write(journal.process_id(), "listening", {"asked": asked, "at": at})


def moved_path(asked: str) -> str:
    """For a server's Unix socket. A server removes whatever is at its path, so this has to come before `bind`."""
    if not IS_REPLAYED or asked.startswith(settings.folder):
        return asked
    path = f"{settings.folder}/server{len(_asked_paths)}"
    _asked_paths[path] = asked
    return path


def moved_bind(address: str) -> str:
    """The same for an address as a server's settings have it, which may be `unix:PATH` or `unix://PATH`."""
    scheme = "unix://" if address.startswith("unix://") else "unix:"
    return scheme + moved_path(address.removeprefix(scheme)) if address.startswith(scheme) else address


def as_recorded(client: Any, server: Any) -> tuple[Any, Any]:
    """A request's two addresses, as the program is to see them."""
    if not IS_REPLAYED:
        return client, server
    host, _, port = _replayed.get("client", "").rpartition(":")
    listener = _replayed.get("listener", "")
    return (
        (host, int(port)) if host and port.isdigit() else client,
        (server[0], int(listener)) if server and listener.isdigit() else server,
    )
