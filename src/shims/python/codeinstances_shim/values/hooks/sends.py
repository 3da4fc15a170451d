"""Writes a hot loop's values out before the program sends anything, so that they are kept with its call."""

from __future__ import annotations

from ...replace import replace
from .. import log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(module: Any) -> None:
    if module.__name__ == "socket":
        for name in ("send", "sendall", "sendmsg"):
            _flush_before(module.socket, name)
    else:
        _flush_before(module.SSLSocket, "send")
        _flush_before(module.SSLSocket, "write")
        _flush_before(module.SSLObject, "write")


def _flush_before(owner: type, name: str) -> None:
    native = getattr(owner, name)

    def send(*args: Any, **kwargs: Any) -> Any:
        log.flush()
        return native(*args, **kwargs)

    replace(owner, name, send)
