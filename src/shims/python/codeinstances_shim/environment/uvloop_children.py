"""Covers uvloop's subprocesses, which libuv starts."""

from typing import Any

from ..replace import replace
from .child_environment import child_environment


def install(uvloop: Any) -> None:
    for name in ("subprocess_exec", "subprocess_shell"):
        _complete_env(uvloop.Loop, name)


def _complete_env(loop_class: type, name: str) -> None:
    native = getattr(loop_class, name)

    async def start_process(*args: Any, env: Any = None, **kwargs: Any) -> Any:
        return await native(*args, env=child_environment(env), **kwargs)

    replace(loop_class, name, start_process)
