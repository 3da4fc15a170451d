"""Lets no connection pass into a marked test, or out of it.

One that is open when the test begins leads straight to a real server. So it is set aside for the length of the test,
and its descriptor stands for a socket that has ended. A pool then drops it and connects afresh, through the recorder.
"""

from __future__ import annotations

import os
import socket
import sys
from contextlib import suppress

from .. import settings
from ..network.libpq.door import destinations
from .open_sockets import Connection, borrowed, inode_at, outward_connections
from .watch_sockets import loops, routed, spared

# An event loop takes a few rounds to tell a pool that a TLS connection has ended.
_ROUNDS = 8


class _SetAside:
    def __init__(self, connection: Connection) -> None:
        descriptor = self._descriptor = connection.descriptor
        self.peer, self.identity = connection.peer(), connection.identity
        self._real = os.dup(descriptor)
        ended, other_end = socket.socketpair()
        other_end.close()
        with ended:
            ended.setblocking(os.get_blocking(descriptor))
            os.dup2(ended.fileno(), descriptor, os.get_inheritable(descriptor))
        self._ended_inode = inode_at(descriptor)

    def restore(self) -> None:
        if inode_at(self._descriptor) == self._ended_inode:
            os.dup2(self._real, self._descriptor, os.get_inheritable(self._descriptor))
        os.close(self._real)


class TestConnections:
    def __init__(self) -> None:
        self._set_aside: list[_SetAside] = []
        self._has_cut = False
        destinations.clear()
        routed.clear()
        loops.clear()
        for connection in _unclaimed():
            # One that another thread has just closed can't be used either.
            with suppress(OSError):
                self._set_aside.append(_SetAside(connection))

    def cut(self) -> tuple[list[str], list[str]]:
        """Ends the test's own. Gives the peers of those that went round the recorder, and of those set aside."""
        escaped, set_aside = [], {one.identity for one in self._set_aside}
        for connection in _unclaimed():
            if connection.identity in set_aside:
                continue
            if not _is_known_to_recorder(connection):
                escaped.append(connection.peer())
            with suppress(OSError), borrowed(connection.descriptor) as sock:
                sock.shutdown(socket.SHUT_RDWR)
            spared.add(connection.identity)
            self._has_cut = True
        return sorted(set(escaped)), sorted({one.peer for one in self._set_aside})

    def restore(self) -> None:
        for one in self._set_aside:
            one.restore()
        # A loop that lasts for several tests would otherwise hand the next one a connection that has been cut.
        for loop in list(loops) if self._has_cut else []:
            if not loop.is_running() and not loop.is_closed():
                loop.run_until_complete(_pass_rounds())


def spare_open_connections() -> None:
    """For those that are older than any of the user's code, such as a debugger's."""
    spared.update(connection.identity for connection in outward_connections())


def _is_known_to_recorder(connection: Connection) -> bool:
    is_to_proxy = connection.port == settings.proxy[1] and connection.host.endswith(settings.proxy[0])
    return is_to_proxy or connection.identity in routed or str(connection.port or connection.host) in destinations


def _unclaimed() -> list[Connection]:
    return [connection for connection in outward_connections() if connection.identity not in spared]


async def _pass_rounds() -> None:
    for _ in range(_ROUNDS):
        await sys.modules["asyncio"].sleep(0)
