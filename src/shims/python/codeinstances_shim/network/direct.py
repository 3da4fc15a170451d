"""The connections that stay away from the proxy."""

from __future__ import annotations

import os
import sys

from .. import settings
from ..callers import nearest_caller, package_of
from ..check_in import warn
from ..contacts import note_try
from .addresses import endpoint_of, is_loopback
from .ask_recorder import ask_recorder

_DEBUGGERS = ("debugpy", "pydevd", "_pydevd_bundle", "_pydev_bundle")

# By descriptor, since TLS and uvloop take a server's descriptor away from its socket object.
_bound: dict[int, tuple[str, int, int]] = {}
_announced: set[str] = set()


def note_server(descriptor: int, host: str, port: int) -> None:
    _bound[descriptor] = (host, port, os.fstat(descriptor).st_ino)


def is_direct(address: str, port: int) -> bool:
    if not _is_own_server(address, port):
        return (address.removeprefix("::ffff:"), port) == settings.proxy
    _announce(endpoint_of(address, port))
    return True


def is_exempt(port: int | None = None) -> bool:
    """Whether the caller's connections and lookups are none of the run's business. `port` is for a connection."""
    note_try()
    if settings.released():
        return True
    if not _called_by_debugger():
        return False
    if port is not None:
        _announce_debugger(port)
    return True


def forget_announcements() -> None:
    _announced.clear()


def _announce_debugger(port: int) -> None:
    """The gate would otherwise take the debugger's connection for the program's, and a replay would refuse it."""
    try:
        ask_recorder("debugger", "port", str(port))
    except OSError as error:
        warn(f"Python couldn't tell the recorder of its debugger's port {port}: {error!r}")


def _announce(endpoint: str) -> None:
    """The recorder saw any tries from before the server was up, and would take them for calls to replay."""
    if endpoint in _announced:
        return
    _announced.add(endpoint)
    try:
        ask_recorder("own", "endpoint", endpoint)
    except OSError as error:
        warn(f"Python couldn't tell the recorder of its own server at {endpoint}: {error!r}")


def _is_own_server(address: str, port: int) -> bool:
    for descriptor, (host, bound_port, inode) in _bound.copy().items():
        if bound_port == port and (host == address or (is_loopback(host) and is_loopback(address))):
            try:
                if os.fstat(descriptor).st_ino == inode:
                    return True
            except OSError:
                continue
    return False


def _called_by_debugger() -> bool:
    # Only the nearest caller counts: a debugger is at the bottom of every stack of the program that it runs.
    return package_of(nearest_caller(sys._getframe(), "socket")) in _DEBUGGERS
