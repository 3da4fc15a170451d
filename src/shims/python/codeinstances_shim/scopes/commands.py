"""Tells a command which request or job started it."""

from __future__ import annotations

import os
from typing import Any

from ..environment.own import inherited_environment
from ..replace import replace
from .journal import SCOPE_VARIABLE
from .scope import current

_ENV_POSITION = 7


def install(module: Any) -> None:
    if module.__name__ == "subprocess":
        _follow_popen(module.Popen)
    else:
        for name in ("subprocess_exec", "subprocess_shell"):
            _follow_uvloop(module.Loop, name)


def _with_scope(env: Any) -> Any:
    scope = current.get()
    if scope is None or not (env is None or hasattr(env, "items")):
        return env
    return {**dict((inherited_environment() if env is None else env).items()), SCOPE_VARIABLE: scope.id}


def _follow_popen(popen_class: Any) -> None:
    native = popen_class._execute_child

    def execute_child(*args: Any, **kwargs: Any) -> Any:
        # Given variables, Popen would look for the program in their PATH, and not in that of `os.environ`.
        if args[_ENV_POSITION] is None and inherited_environment().get("PATH") != os.environ.get("PATH"):
            return native(*args, **kwargs)
        return native(*args[:_ENV_POSITION], _with_scope(args[_ENV_POSITION]), *args[_ENV_POSITION + 1 :], **kwargs)

    replace(popen_class, "_execute_child", execute_child)


def _follow_uvloop(loop_class: type, name: str) -> None:
    native = getattr(loop_class, name)

    async def start_process(*args: Any, env: Any = None, **kwargs: Any) -> Any:
        return await native(*args, env=_with_scope(env), **kwargs)

    replace(loop_class, name, start_process)
