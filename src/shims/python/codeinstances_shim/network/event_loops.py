"""Connects through the proxy without holding up the event loop while the proxy dials."""

from __future__ import annotations

import socket

from ..replace import replace
from .direct import is_direct
from .lookups import name_to_look_up
from .targets import is_routable, resolve_target
from .tunnel import Tunnel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import AbstractEventLoop
    from typing import Any


def install(selector_events: Any) -> None:
    route_sock_connect(selector_events.BaseSelectorEventLoop)


def route_sock_connect(loop_class: Any) -> None:
    native = loop_class.sock_connect

    async def sock_connect(loop: AbstractEventLoop, sock: socket.socket, address: Any) -> Any:
        if not isinstance(sock, socket.socket) or not is_routable(sock, address):
            return await native(loop, sock, address)
        if name_to_look_up(address[0]) is None:
            target = resolve_target(sock, address)
        else:
            target = await loop.run_in_executor(None, resolve_target, sock, address)
        if is_direct(*target[:2]):
            return await native(loop, sock, target)
        tunnel = Tunnel(sock, target)
        try:
            await native(loop, sock, tunnel.aim_at_proxy())
            tunnel.send_request()
            await _readable(loop, sock)
            while not tunnel.read_answer():
                await _readable(loop, sock)
        except BaseException as error:
            tunnel.abandon()
            if isinstance(error, OSError) and not isinstance(error, socket.gaierror):
                raise OSError(error.errno, f"Connect call failed {target}") from None
            raise

    replace(loop_class, "sock_connect", sock_connect)


async def _readable(loop: AbstractEventLoop, sock: socket.socket) -> None:
    ready = loop.create_future()
    descriptor = sock.fileno()
    loop.add_reader(descriptor, lambda: None if ready.done() else ready.set_result(None))
    try:
        await ready
    finally:
        loop.remove_reader(descriptor)
