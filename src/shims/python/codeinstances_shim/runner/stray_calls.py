"""Finds the calls that the shim doesn't lead to the proxy, and has the plugin judge each before it is made.

Those are all calls outside the marked tests, and inside them those over UDP, a Unix socket or a bare `_socket.socket`.
"""

from __future__ import annotations

import _posixsubprocess
import _socket
import errno
import os
import socket
import ssl
import sys
from _socket import socket as RawSocket

from .. import settings
from ..contacts import CONNECT_EVENT, note_contact, note_try
from ..network.addresses import is_literal
from ..network.unix_sockets import database_socket
from ..replace import replace
from .open_sockets import identity_of
from .own_values import is_left_from_replay
from .watch_sockets import is_tool, spared

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Protocol

    class Judge(Protocol):
        def is_watching(self) -> bool:
            """False while an unmarked test runs."""

        def refusal_of(self, to: str, kind: str, is_open: bool, is_left_over: bool, is_offline: bool) -> str | None: ...


judge: Judge | None = None

_HookedSocket = socket.socket
_PROCESS_EVENTS = frozenset(("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork", "os.forkpty"))
_EVENTS = _PROCESS_EVENTS | {CONNECT_EVENT, "socket.connect"}
_MOST_NAMES = 4096
# By address, the name that was last looked up for it. Users know and allow hosts by name.
_names: dict[str, str] = {}
_is_in_test: Callable[[], bool]


def watch_stray_calls(is_in_test: Callable[[], bool]) -> None:
    global _is_in_test
    _is_in_test = is_in_test
    _note_names()
    for name in ("connect", "connect_ex"):
        _guard_connect(name)
    for name in ("send", "sendall", "sendto", "sendmsg"):
        _guard_send(socket.socket, name)
    for name in ("send", "write"):
        _guard_send(ssl.SSLSocket, name)
    _guard_fork_exec()
    sys.addaudithook(_on_audit)


def _note_names() -> None:
    native: Any = _socket.getaddrinfo

    def getaddrinfo(host: Any, *args: Any, **kwargs: Any) -> Any:
        entries = native(host, *args, **kwargs)
        name = os.fsdecode(host) if isinstance(host, (str, bytes)) else ""
        if name not in ("", "localhost") and not is_literal(name):
            if len(_names) > _MOST_NAMES:
                _names.clear()
            _names.update({entry[4][0]: name for entry in entries})
        return entries

    replace(_socket, "getaddrinfo", getaddrinfo)


def _guard_connect(name: str) -> None:
    native = getattr(socket.socket, name)

    def connect(sock: socket.socket, address: Any, /) -> Any:
        # Connecting a datagram socket sends nothing. Programs do it to learn their own address.
        if sock.type == socket.SOCK_STREAM and _is_watching():
            is_routed = not settings.is_idle() and (sock.family != socket.AF_UNIX or database_socket(address))
            if not is_routed and (refusal := _refusal_of(address, "stream")):
                if name == "connect_ex":
                    return refusal.errno
                raise refusal
        return native(sock, address)

    replace(socket.socket, name, connect)


def _guard_send(owner: type, name: str) -> None:
    native = getattr(owner, name)
    address_at = {"sendto": -1, "sendmsg": 3}.get(name)

    def send(sock: socket.socket, /, *args: Any, **kwargs: Any) -> Any:
        is_stream = sock.type == socket.SOCK_STREAM
        # In a test, every TCP connection that still works leads to the proxy or to the process's own server.
        if (is_stream and sock.family != socket.AF_UNIX and _is_in_test()) or not _is_watching():
            return native(sock, *args, **kwargs)
        has_address = address_at is not None and len(args) > max(address_at, 1)
        address = args[address_at or 0] if has_address else _outward_peer(sock)
        refusal = _refusal_of(address, "stream" if is_stream else "datagram", is_open=True)
        if refusal is None:
            return native(sock, *args, **kwargs)
        if is_stream:
            raise refusal
        # A datagram may always be lost, so the sender isn't told.
        parts = args[0] if name == "sendmsg" else args[:1]
        return None if name == "sendall" else sum(memoryview(part).nbytes for part in parts)

    replace(owner, name, send)


def _guard_fork_exec() -> None:
    """`multiprocessing` spawns its workers with this, which raises none of the audit events."""
    native = _posixsubprocess.fork_exec

    def fork_exec(*args: Any) -> int:
        _refuse_left_over_process()
        return native(*args)

    replace(_posixsubprocess, "fork_exec", fork_exec)


def _refuse_left_over_process() -> None:
    """The process would get the runner's own variables, and go live."""
    if not _is_in_test() and is_left_from_replay():
        raise PermissionError(errno.EPERM, "codeinstances: a replayed test can't start a process after its end")


def _on_audit(event: str, args: tuple[Any, ...]) -> None:
    # Python calls this for every `id` and `open` too.
    if event not in _EVENTS:
        return
    if event in _PROCESS_EVENTS:
        return _refuse_left_over_process()
    if event == CONNECT_EVENT:
        address = args[0]
    elif event == "socket.connect" and not isinstance(args[0], _HookedSocket) and args[0].type == socket.SOCK_STREAM:
        address = args[1]
    else:
        return
    if _is_watching() and (refusal := _refusal_of(address, "stream")):
        raise refusal


def _is_watching() -> bool:
    return judge is not None and (_is_in_test() or judge.is_watching() or is_left_from_replay())


def _outward_peer(sock: socket.socket) -> Any:
    """None for a server's side of a connection, among others."""
    try:
        peer = RawSocket.getpeername(sock)
        return peer if peer and identity_of(sock) not in spared else None
    except OSError:
        return None


def _refusal_of(address: object, kind: str, is_open: bool = False) -> OSError | None:
    to = _endpoint_of(address)
    if judge is None or to is None or is_tool(sys._getframe()):
        return None
    # So a shared fixture that makes such a call is known to deal with the outside.
    note_contact()
    refusal = judge.refusal_of(to, kind, is_open, is_left_from_replay(), _is_in_test())
    if refusal:
        note_try()
    return None if refusal is None else ConnectionRefusedError(errno.ECONNREFUSED, f"codeinstances: {refusal}")


def _endpoint_of(address: object) -> str | None:
    if isinstance(address, (str, bytes)) and (path := os.fsdecode(address)):
        return f"unix:@{path[1:]}" if path[0] == "\0" else f"unix:{os.path.abspath(path)}"
    # Other families, such as netlink, stay on this machine.
    if not isinstance(address, tuple) or len(address) < 2 or not isinstance(address[0], (str, bytes)):
        return None
    if address[:2] == settings.proxy or not isinstance(address[1], int):
        return None
    host = os.fsdecode(address[0]) or "localhost"
    host = _names.get(host, host)
    return f"[{host}]:{address[1]}" if ":" in host else f"{host}:{address[1]}"
