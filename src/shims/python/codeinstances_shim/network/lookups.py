"""Has the recorder look names up, so that a replay needs no DNS."""

from __future__ import annotations

import _socket
import sys

from ..check_in import warn
from ..json_text import parse_json
from ..replace import replace
from .addresses import NamedAddress, is_literal, named
from .ask_recorder import ask_recorder
from .direct import is_exempt
from .failures import unresolved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(socket: Any) -> None:
    native_getaddrinfo: Any = _socket.getaddrinfo
    native_by_name, native_by_name_ex = socket.gethostbyname, socket.gethostbyname_ex

    def getaddrinfo(host: Any, port: Any, family: int = 0, type: int = 0, proto: int = 0, flags: int = 0) -> Any:
        def entries_for(address: str, name: str) -> list[Any]:
            # AI_ADDRCONFIG would make the answer depend on the network that a replay happens to have.
            numeric = flags & ~_socket.AI_ADDRCONFIG | _socket.AI_NUMERICHOST
            return [
                (*kind, canonical and name, (named(found[0], name, found[1]), *found[1:]))
                for *kind, canonical, found in native_getaddrinfo(address, port, family, type, proto, numeric)
            ]

        if isinstance(host, NamedAddress):
            return entries_for(host, host.name)
        name = name_to_look_up(host, flags)
        if name is None:
            return native_getaddrinfo(host, port, family, type, proto, flags)
        sys.audit("socket.getaddrinfo", host, port, family, type, proto)
        return [entry for address in look_up(name, family) for entry in entries_for(address, name)]

    def gethostbyname(host: Any, /) -> Any:
        name = name_to_look_up(host)
        if name is None:
            return native_by_name(host)
        sys.audit("socket.gethostbyname", host)
        return named(look_up(name, _socket.AF_INET)[0], name)

    def gethostbyname_ex(host: Any, /) -> Any:
        name = name_to_look_up(host)
        if name is None:
            return native_by_name_ex(host)
        sys.audit("socket.gethostbyname", host)
        return name, [], [named(address, name) for address in look_up(name, _socket.AF_INET)]

    # Beneath `socket.getaddrinfo`, so that a mock at either level is asked before we are.
    replace(_socket, "getaddrinfo", getaddrinfo)
    for function in (gethostbyname, gethostbyname_ex):
        replace(socket, function.__name__, function)


def name_to_look_up(host: object, flags: int = 0) -> str | None:
    """None where Python's own function is the one to answer, or to refuse."""
    if isinstance(host, (bytes, bytearray)):
        host = host.decode("latin-1")
    if not isinstance(host, str) or host in ("", "<broadcast>") or "\0" in host or is_literal(host):
        return None
    if flags & (_socket.AI_PASSIVE | _socket.AI_NUMERICHOST) or is_exempt():
        return None
    return host.encode("idna").decode().lower()


def look_up(name: str, family: int) -> list[str]:
    """At least one address of that family."""
    try:
        addresses: list[str] = parse_json(ask_recorder("lookup", "host", name))["addresses"]
    except (OSError, ValueError, KeyError) as error:
        warn(f"Python couldn't ask the recorder for the address of {name}: {error!r}")
        raise unresolved() from None
    if family in (_socket.AF_INET, _socket.AF_INET6):
        addresses = [address for address in addresses if (":" in address) == (family == _socket.AF_INET6)]
    if not addresses:
        raise unresolved()
    return addresses
