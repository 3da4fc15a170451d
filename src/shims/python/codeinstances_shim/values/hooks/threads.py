"""Gives each thread a lane."""

from __future__ import annotations

from ...replace import replace
from ..lanes import branch, this_thread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LANE = "_codeinstances_lane"


def install(threading: Any) -> None:
    native_start, native_bootstrap = threading.Thread.start, threading.Thread._bootstrap_inner

    def start(thread: Any) -> None:
        # Whichever of anyio's workers is free runs a job, in the context and so the lane of the task that waits for it.
        if not type(thread).__module__.startswith("anyio."):
            vars(thread)[_LANE] = branch(getattr(thread, "_target", None) or thread)
        native_start(thread)

    def bootstrap(thread: Any) -> None:
        this_thread.lane = vars(thread).pop(_LANE, None)
        native_bootstrap(thread)

    replace(threading.Thread, "start", start)
    replace(threading.Thread, "_bootstrap_inner", bootstrap)
