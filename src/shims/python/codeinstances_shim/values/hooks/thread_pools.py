"""Gives each job of a `ThreadPoolExecutor` a lane, whichever thread runs it."""

from __future__ import annotations

from ...replace import replace
from ..lanes import branch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(module: Any) -> None:
    native = module.ThreadPoolExecutor.submit

    def submit(executor: object, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        lane = branch(function)
        work = (lane.run, function) if lane else (function,)
        return native(executor, *work, *args, **kwargs)

    replace(module.ThreadPoolExecutor, "submit", submit)
