"""Covers `os.exec*e`, `os.spawn*e` and `os.posix_spawn`."""

from __future__ import annotations

from .child_environment import complete_env_argument

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(os: Any) -> None:
    takes_descriptor = os.execve in os.supports_fd
    # The other exec and spawn functions that take an environment end in execve.
    for name in ("execve", "posix_spawn", "posix_spawnp"):
        if hasattr(os, name):
            complete_env_argument(os, name, position=2)
    if takes_descriptor:
        os.supports_fd.add(os.execve)
