"""IP addresses, and the names that they were looked up by."""

from __future__ import annotations

import _socket

_REMEMBERED = 4096
_latest_names: dict[tuple[str, int], str] = {}


class NamedAddress(str):
    """An address that carries its name through the program, back to `connect`."""

    name: str

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        # A pickle must load where the shim isn't.
        return str, (str(self),)


def named(address: str, name: str, port: int = 0) -> NamedAddress:
    # A program that writes a loopback address means just that, unless it looked up this very port.
    if name != "localhost" and (port or not is_loopback(address)):
        _latest_names.pop((address, port), None)
        _latest_names[address, port] = name
        if len(_latest_names) > _REMEMBERED:
            _latest_names.pop(next(iter(_latest_names.copy())), None)
    result = NamedAddress(address)
    result.name = name
    return result


def forget_names() -> None:
    _latest_names.clear()


def endpoint_of(address: str, port: int) -> str:
    """As the recorder is told it: by name, if the address has one."""
    host = _name_of(address, port)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _name_of(address: str, port: int) -> str:
    if isinstance(address, NamedAddress):
        return address.name
    return _latest_names.get((address, port)) or _latest_names.get((address, 0), address)


def is_loopback(address: str) -> bool:
    return address.removeprefix("::ffff:").startswith("127.") or address in ("::1", "::", "0.0.0.0")


def is_literal(host: str) -> bool:
    if ":" in host:
        return True
    try:
        _socket.inet_aton(host)
    except (OSError, ValueError):
        return False
    return True
