"""Keeps the shim's own work away from the program's mocks.

Tests often replace `open` or a function of `os`. If the shim called those, the mock would count calls that the program
never made, values would be lost, and a faked `os.path.isdir` could say that the run is over and let calls escape.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Copy:
    """A module's members as they were at the start. It is no module, since pyfakefs swaps every one it finds."""

    def __init__(self, module: object, **own: object) -> None:
        vars(self).update({name: member for name, member in vars(module).items() if not name.startswith("__")}, **own)


_os: Any = _Copy(os, path=_Copy(os.path))


def _on_copy(function: Any) -> Any:
    """A function of `os.path` looks up `os.stat` or `os.getcwd` each time. Its twin finds those of the copy."""
    if not hasattr(function, "__code__"):
        return function
    members = {**function.__globals__, "os": _os}
    return type(function)(function.__code__, members, None, function.__defaults__, function.__closure__)


for _name in ("abspath", "exists", "getsize", "isdir", "isfile", "lexists"):
    setattr(_os.path, _name, _on_copy(getattr(os.path, _name)))


def _open(*args: Any, native: Any = open, **kwargs: Any) -> Any:
    return native(*args, **kwargs)


def append_to(path: str, data: bytes) -> None:
    """Adds to one of the recorder's files in a single write. Raises OSError if that file is gone."""
    descriptor = _os.open(path, _os.O_WRONLY | _os.O_APPEND)
    try:
        _os.write(descriptor, data)
    finally:
        _os.close(descriptor)


def shield_from_mocks() -> None:
    """Gives each of the shim's modules that has been imported so far an `os` and an `open` of its own."""
    prefix = f"{__package__}."
    for name, module in sys.modules.copy().items():
        if name.startswith(prefix):
            members = vars(module)
            members.setdefault("open", _open)
            if "os" in members:
                members["os"] = _os
