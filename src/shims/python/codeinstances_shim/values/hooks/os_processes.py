"""Follows a process through `os`: its forks, the programs that it starts, and its end."""

from __future__ import annotations

import atexit
from _thread import _local

from ...replace import replace_builtin
from .. import children, lanes, log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_this_fork = _local()


def install(os: Any) -> None:
    native_exit, native_system = os._exit, os.system

    def exit_now(status: int) -> None:
        _end()
        native_exit(status)

    def system(command: Any) -> Any:
        # It returns only when the child has ended, which is too long to keep other threads from starting theirs.
        children.name_inheriting_child()
        return native_system(command)

    takes_descriptor = os.execve in os.supports_fd
    for name in ("execv", "execve", "posix_spawn", "posix_spawnp"):
        if hasattr(os, name):
            children.name_children_of(os, name, env_position=2)
    if takes_descriptor:
        os.supports_fd.add(os.execve)
    replace_builtin(os, "_exit", exit_now)
    replace_builtin(os, "system", system)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_before_fork, after_in_child=_after_fork)
    atexit.register(_end)


def _before_fork() -> None:
    _this_fork.name = children.name_child("process:fork")


def _after_fork() -> None:
    log.forget_parent()
    children.forget_parent()
    lanes.begin_process(_this_fork.name)
    lanes.main.process.sign_in()


def _end() -> None:
    lanes.main.process.sign_in()
    log.end()
