"""uvloop looks names up and connects in native code. This has it use Python's sockets for both."""

from __future__ import annotations

import socket
import sys
from asyncio import AbstractEventLoop
from typing import Any

from ..contacts import CONNECT_EVENT
from ..replace import replace
from .addresses import NamedAddress
from .event_loops import route_sock_connect
from .failures import system_error
from .lookups import name_to_look_up
from .unix_sockets import connect_unix, database_socket


def install(uvloop: Any) -> None:
    native_getaddrinfo, native_create_connection = uvloop.Loop.getaddrinfo, uvloop.Loop.create_connection

    async def getaddrinfo(loop: AbstractEventLoop, host: Any, port: Any, **hints: int) -> Any:
        if isinstance(host, NamedAddress):
            return socket.getaddrinfo(host, port, **hints)
        if name_to_look_up(host, hints.get("flags", 0)) is None:
            return await native_getaddrinfo(loop, host, port, **hints)
        return await loop.run_in_executor(None, lambda: socket.getaddrinfo(host, port, **hints))

    async def create_connection(
        loop: AbstractEventLoop, protocol_factory: Any, host: Any = None, port: Any = None, **options: Any
    ) -> Any:
        if (host is None and port is None) or options.get("sock") is not None:
            return await native_create_connection(loop, protocol_factory, host, port, **options)
        if options.get("ssl") and options.get("server_hostname") is None:
            options["server_hostname"] = host
        hints = {name: options.pop(name, 0) for name in ("family", "proto", "flags")}
        entries = await loop.getaddrinfo(host, port, type=socket.SOCK_STREAM, **hints)
        sock = options["sock"] = await _connect_to_any(loop, entries, options.pop("local_addr", None))
        try:
            return await native_create_connection(loop, protocol_factory, **options)
        except BaseException:
            sock.close()
            raise

    native_create_unix_connection = uvloop.Loop.create_unix_connection

    async def create_unix_connection(
        loop: AbstractEventLoop, protocol_factory: Any, path: Any = None, **options: Any
    ) -> Any:
        database = database_socket(path)
        if database is None or options.get("sock") is not None:
            sys.audit(CONNECT_EVENT, path)
            return await native_create_unix_connection(loop, protocol_factory, path, **options)
        sock = options["sock"] = socket.socket(socket.AF_UNIX)
        try:
            connect_unix(sock, database)
            return await native_create_unix_connection(loop, protocol_factory, **options)
        except BaseException:
            sock.close()
            raise

    route_sock_connect(uvloop.Loop)
    replace(uvloop.Loop, "create_unix_connection", create_unix_connection)
    replace(uvloop.Loop, "getaddrinfo", getaddrinfo)
    replace(uvloop.Loop, "create_connection", create_connection)


async def _connect_to_any(loop: AbstractEventLoop, entries: list[Any], local_address: Any) -> socket.socket:
    errors: list[OSError] = []
    for family, *_, address in entries:
        try:
            return await _connect(loop, family, address, local_address)
        except socket.gaierror:
            raise
        except OSError as error:
            errors.append(system_error(error.errno) if error.errno else error)
    if len({str(error) for error in errors}) == 1:
        raise errors[0]
    raise OSError("Multiple exceptions: " + ", ".join(map(str, errors)))


async def _connect(loop: AbstractEventLoop, family: int, address: Any, local_address: Any) -> socket.socket:
    sock = socket.socket(family)
    try:
        sock.setblocking(False)
        if local_address is not None:
            sock.bind(tuple(local_address))
        await loop.sock_connect(sock, address)
    except BaseException:
        sock.close()
        raise
    return sock
