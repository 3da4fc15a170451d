"""Reaches the user's modules that ran `from time import time` before the shim was loaded."""

from __future__ import annotations

import os
import sys
from contextlib import contextmanager

from ..values.started_package import installed_package

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_HOOKED = ("time", "uuid", "random", "os", "socket")
_NOT_THE_USERS = (os.path.dirname(os.__file__) + os.sep, os.path.dirname(os.path.dirname(__file__)) + os.sep)


@contextmanager
def hooking_early_names() -> Iterator[None]:
    """A function that the block replaces is replaced in the globals of those modules too."""
    before = [(vars(sys.modules[name]), dict(vars(sys.modules[name]))) for name in _HOOKED if name in sys.modules]
    yield
    hooks = {id(old): now[name] for now, then in before for name, old in then.items() if now.get(name, old) is not old}
    for module in list(sys.modules.values()):
        # Asking a lazy module for an attribute would load it.
        members = object.__getattribute__(module, "__dict__") if type(module) is type(sys) else {}
        path = members.get("__file__")
        if isinstance(path, str) and not path.startswith(_NOT_THE_USERS) and not installed_package(path):
            members.update({name: hooks[id(member)] for name, member in members.items() if id(member) in hooks})
