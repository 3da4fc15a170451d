"""Lets one SQLAlchemy engine serve many tests. Unlike most pools, it doesn't look whether a connection has ended."""

from __future__ import annotations

import sys
from inspect import getclosurevars
from weakref import WeakKeyDictionary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Closing a connection to SQLite could lose a database that is in memory.
_NETWORK_DRIVERS = ("psycopg", "postgres", "pg8000", "mysql")
_PERIOD = "codeinstances_period"

# Counts the marked tests and the stretches between them.
_period = 0
_is_listening = False
_latest_periods: WeakKeyDictionary[Any, int] = WeakKeyDictionary()


def expire_connections() -> None:
    """From now on, pools replace the connections that they have opened so far."""
    global _period, _is_listening
    _period += 1
    if not _is_listening and "sqlalchemy.engine" in sys.modules:
        _is_listening = True
        sqlalchemy = sys.modules["sqlalchemy"]
        sqlalchemy.event.listen(sqlalchemy.pool.Pool, "connect", _on_connect)
        sqlalchemy.event.listen(sqlalchemy.pool.Pool, "checkout", _on_checkout)


def _is_remote(connection: object) -> bool:
    return any(driver in type(connection).__module__.lower() for driver in _NETWORK_DRIVERS)


def _on_connect(connection: object, record: Any) -> None:
    record.info[_PERIOD] = _period
    pool = getattr(record, "_ConnectionRecord__pool", None)
    if pool and _is_remote(connection) and _latest_periods.get(pool) != _period:
        _latest_periods[pool] = _period
        _ask_about_server_again(pool)


def _on_checkout(connection: object, record: Any, _proxy: object) -> None:
    if record.info.get(_PERIOD) != _period and _is_remote(connection):
        raise sys.modules["sqlalchemy.exc"].DisconnectionError("the connection is of another test")


def _ask_about_server_again(pool: Any) -> None:
    """An engine asks for its server's version and settings on its first connection only.

    A test that is replayed alone makes those calls, so each test has to. The listener that makes them is wrapped in
    `sqlalchemy.util.only_once`, which has it in the list `once` until it has run.
    """
    for listener in pool.dispatch.connect:
        if getattr(listener, "__qualname__", "").startswith("only_once."):
            cells = getclosurevars(listener).nonlocals
            if cells.get("once") == [] and getattr(cells.get("fn"), "__name__", "") == "first_connect":
                cells["once"].append(cells["fn"])
