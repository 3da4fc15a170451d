"""Notes who opens each connection, and when one is used."""

from __future__ import annotations

import socket
import ssl
import sys
from contextlib import suppress
from weakref import WeakSet

from .. import settings
from ..callers import nearest_caller, package_of
from ..contacts import note_contact
from ..replace import replace
from .open_sockets import Identity, identity_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import AbstractEventLoop
    from types import FrameType
    from typing import Any

# The beginnings of the names of the packages that run tests, and of debuggers.
_TOOLS = ("pytest_", "_pytest", "xdist", "execnet", "debugpy", "pydev", "_pydev")
_INTERNET = (socket.AF_INET, socket.AF_INET6)

# The connections that can't carry a test's calls to a server, such as those tools' own.
spared: set[Identity] = set()
# Those that the running test has opened through the shim.
routed: set[Identity] = set()
# The event loops in which the running test has connected.
loops: WeakSet[AbstractEventLoop] = WeakSet()


def watch_sockets() -> None:
    for name in ("connect", "connect_ex"):
        _note_opener(name)
    _note_accepted()
    for name in ("send", "sendall", "sendmsg"):
        _note_use(socket.socket, name)
    for name in ("send", "write"):
        _note_use(ssl.SSLSocket, name)


def _note_opener(name: str) -> None:
    native = getattr(socket.socket, name)

    def connect(sock: socket.socket, /, *args: Any) -> Any:
        try:
            return native(sock, *args)
        finally:
            # An error of a wrong or closed socket is for the program to see, and not this one.
            with suppress(OSError):
                _note_connection(sock)

    replace(socket.socket, name, connect)


def _note_connection(sock: socket.socket) -> None:
    if is_tool(sys._getframe()):
        spared.add(identity_of(sock))
    elif not settings.is_idle():
        routed.add(identity_of(sock))
        events = sys.modules.get("asyncio.events")
        if loop := events and events._get_running_loop():
            loops.add(loop)


def _note_accepted() -> None:
    native = socket.socket.accept

    def accept(listener: socket.socket, /) -> Any:
        accepted = native(listener)
        with suppress(OSError):
            spared.add(identity_of(accepted[0]))
        return accepted

    replace(socket.socket, "accept", accept)


def _note_use(owner: type, name: str) -> None:
    native = getattr(owner, name)

    def send(sock: socket.socket, /, *args: Any, **kwargs: Any) -> Any:
        # An event loop wakes itself through a Unix socket.
        if sock.family in _INTERNET:
            note_contact()
        return native(sock, *args, **kwargs)

    replace(owner, name, send)


def is_tool(frame: FrameType) -> bool:
    """Only the nearest caller counts, since a runner is at the bottom of every stack."""
    return package_of(nearest_caller(frame, "socket", "ssl")).startswith(_TOOLS)
