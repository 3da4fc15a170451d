"""Tells the recorder whose a connection of psycopg's is. libpq sends in native code, but for one caller at a time."""

from __future__ import annotations

import os
from _socket import socket as RawSocket
from collections.abc import Callable
from typing import Any

from ..replace import replace, set_member
from . import journal
from .scope import owner

_MOST_REMEMBERED = 4096
_CURSOR_METHODS = "execute executemany callproc copy_from copy_to copy_expert fetchone fetchmany fetchall scroll close"

# By connection's name.
_owners: dict[str, str] = {}


def install(module: Any) -> None:
    if module.__name__ == "psycopg":
        for connection_class in (module.Connection, module.AsyncConnection):
            _claim_before(connection_class, "wait", lambda own: (own.pgconn.socket, own.pgconn.backend_pid), replace)
        return
    for name in _CURSOR_METHODS.split():
        _claim_before(module.extensions.cursor, name, lambda cursor: _ends_of(cursor.connection), set_member)
    for name in ("commit", "rollback", "reset"):
        _claim_before(module.extensions.connection, name, _ends_of, set_member)


def _ends_of(connection: Any) -> tuple[int, int]:
    return connection.fileno(), connection.get_backend_pid()


def _claim_before(
    owner_class: type, name: str, ends: Callable[[Any], tuple[int, int]], put: Callable[..., None]
) -> None:
    native = getattr(owner_class, name)

    def method(own: Any, /, *args: Any, **kwargs: Any) -> Any:
        try:
            _claim(*ends(own))
        except Exception:
            # The connection is closed, which the driver will say in its own words.
            pass
        return native(own, *args, **kwargs)

    put(owner_class, name, method)


def _claim(descriptor: int, backend: int) -> None:
    sock = RawSocket(fileno=descriptor)
    try:
        door = sock.getpeername()
    finally:
        sock.detach()
    name = f"door-{door[1] if isinstance(door, tuple) else os.path.basename(os.path.dirname(door))}-{backend}"
    if len(_owners) > _MOST_REMEMBERED:
        _owners.clear()
    if (sender := owner()) != _owners.get(name):
        _owners[name] = sender
        journal.write(sender, "sends", {"connection": name})
    journal.flush()
