"""Tells a child process which line of which lane started it."""

from __future__ import annotations

import os
import sys
from _thread import RLock

from .. import settings
from ..contacts import note_contact
from ..replace import replace
from . import log
from .lanes import stream_of
from .notes import note_read
from .processes import PARENT_VARIABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_inheriting = RLock()


def name_child(kind: str = "process") -> str:
    # The child may be the one that makes the next call.
    log.flush()
    stream = stream_of(kind, sys._getframe())
    if stream is None:
        return "debugger"
    if stream.edited:
        note_read("approximate", kind, stream.edited)
    return stream.name_child()


def name_children_of(owner: object, name: str, env_position: int = sys.maxsize) -> None:
    native = getattr(owner, name)

    def start_process(*args: Any, **kwargs: Any) -> Any:
        is_positional = len(args) > env_position
        env = args[env_position] if is_positional else kwargs.get("env")
        if not hasattr(env, "items"):
            with _inheriting:
                name_inheriting_child()
                return native(*args, **kwargs)
        if is_positional:
            return native(*args[:env_position], with_parent(env), *args[env_position + 1 :], **kwargs)
        return native(*args, **{**kwargs, "env": with_parent(env)})

    replace(owner, name, start_process)


def name_inheriting_child() -> None:
    note_contact()
    if not settings.is_idle():
        os.putenv(PARENT_VARIABLE, name_child())


def with_parent(env: Any) -> Any:
    note_contact()
    return env if settings.is_idle() else {**dict(env.items()), PARENT_VARIABLE: name_child()}


def forget_parent() -> None:
    global _inheriting
    _inheriting = RLock()
