"""Connects through the proxy without holding up the event loop while the proxy dials."""

from __future__ import annotations

import socket

from ..replace import replace
from .sockets import left_to_loop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import AbstractEventLoop
    from typing import Any

    from .tunnel import Tunnel


def install(selector_events: Any) -> None:
    route_sock_connect(selector_events.BaseSelectorEventLoop)


def route_sock_connect(loop_class: Any) -> None:
    native = loop_class.sock_connect

    async def sock_connect(loop: AbstractEventLoop, sock: socket.socket, address: Any) -> Any:
        # The loop looks the name up and calls `connect` as ever, so the program's mocks and guards come first.
        left_to_loop[id(sock)] = None
        try:
            result = await native(loop, sock, address)
            if tunnel := left_to_loop.get(id(sock)):
                await _finish(loop, sock, tunnel)
            return result
        except BaseException:
            if tunnel := left_to_loop.get(id(sock)):
                tunnel.abandon()
            raise
        finally:
            left_to_loop.pop(id(sock), None)

    replace(loop_class, "sock_connect", sock_connect)


async def _finish(loop: AbstractEventLoop, sock: socket.socket, tunnel: Tunnel) -> None:
    try:
        tunnel.send_request()
        await _readable(loop, sock)
        while not tunnel.read_answer():
            await _readable(loop, sock)
    except socket.gaierror:
        raise
    except OSError as error:
        raise OSError(error.errno, f"Connect call failed {tunnel.target}") from None


async def _readable(loop: AbstractEventLoop, sock: socket.socket) -> None:
    ready = loop.create_future()
    descriptor = sock.fileno()
    loop.add_reader(descriptor, lambda: None if ready.done() else ready.set_result(None))
    try:
        await ready
    finally:
        loop.remove_reader(descriptor)
