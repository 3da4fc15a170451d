"""Gives each asyncio task a lane, under uvloop too."""

from __future__ import annotations

from ... import settings
from ...replace import replace
from ..lanes import branch, this_task, this_thread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(module: Any) -> None:
    loop_class = module.Loop if module.__name__ == "uvloop" else module.BaseEventLoop
    native = loop_class.create_task

    def create_task(loop: object, coro: Any, **options: Any) -> Any:
        lane = branch(coro)
        if lane:
            lane.host = this_thread.lane
        # An unmarked test's task gets no lane, even in a context that a marked test has used.
        elif not settings.is_idle():
            return native(loop, coro, **options)
        context = options.get("context")
        if context is not None:
            try:
                context.run(this_task.set, lane)
            except RuntimeError:
                # The context is in use, so the task shares its lane as it shares the rest.
                return native(loop, coro, **options)
        token = this_task.set(lane)
        try:
            return native(loop, coro, **options)
        finally:
            this_task.reset(token)

    replace(loop_class, "create_task", create_task)
