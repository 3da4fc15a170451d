"""Covers the children of `subprocess`, `multiprocessing` and uvloop."""

from __future__ import annotations

import os

from ...replace import replace
from ..children import name_children_of, with_parent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(module: Any) -> None:
    if module.__name__ == "subprocess":
        # Not `__init__`, whose warnings would then blame our line and not the program's.
        name_children_of(module.Popen, "_execute_child", env_position=7)
    elif module.__name__ == "uvloop":
        for name in ("subprocess_exec", "subprocess_shell"):
            _name_uvloop_children(module.Loop, name)
    else:
        name_children_of(module, "spawnv_passfds")


def _name_uvloop_children(loop_class: type, name: str) -> None:
    native = getattr(loop_class, name)

    async def start_process(*args: Any, env: Any = None, **kwargs: Any) -> Any:
        return await native(*args, env=with_parent(os.environ if env is None else env), **kwargs)

    replace(loop_class, name, start_process)
