"""A thread, task or job. Its reads keep their order, whatever other lanes do."""

from __future__ import annotations

import os
import sys
from _contextvars import ContextVar
from _thread import _local

from .notes import warn_of_failure
from .processes import PARENT_VARIABLE, Process
from .sites import site_of
from .streams import Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    from .sites import Site


class Lane:
    def __init__(self, process: Process, lane_id: str = "", edited: Site | None = None) -> None:
        self.process = process
        self.id = lane_id
        self.edited = edited
        self.streams: dict[str, Stream] = {}
        # For a task, the lane of the thread that runs it.
        self.host: Lane | None = None

    def open_stream(self, site: Site) -> Stream:
        # Threads can share a lane. If two get here at once, both must end up with the same stream.
        return self.streams.setdefault(site.key, Stream(self.process, self.id, site, self.edited))

    def run(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        before, this_thread.lane = this_thread.lane, self
        try:
            return function(*args, **kwargs)
        finally:
            this_thread.lane = before


class _ThisThread(_local):
    lane: Lane | None = None


# A context variable alone won't do: jobs often run in a copy of the context that submitted them.
this_thread = _ThisThread()
this_task: ContextVar[Lane | None] = ContextVar("codeinstances_lane", default=None)
main: Lane


def begin_process(parent: str) -> None:
    global main
    main = this_thread.lane = Lane(Process(parent))


def current_lane() -> Lane:
    thread, task = this_thread.lane, this_task.get()
    if task is not None and (thread is None or task.host is thread):
        return task
    return thread or main


def stream_of(kind: str, caller: FrameType | None) -> Stream | None:
    """None for a read that isn't the program's."""
    try:
        site = caller and site_of(kind, caller)
        if site is None:
            return None
        lane = current_lane()
        return lane.streams.get(site.key) or lane.open_stream(site)
    except Exception as error:
        if not sys.is_finalizing():
            warn_of_failure(error)
        return None


def branch(work: object) -> Lane | None:
    """A lane for the function or coroutine that the current lane is about to start."""
    name = getattr(work, "__qualname__", None)
    stream = stream_of(f"lane:{name if isinstance(name, str) else type(work).__name__}", sys._getframe())
    return Lane(current_lane().process, stream.name_child(), stream.edited) if stream else None


begin_process(os.environ.get(PARENT_VARIABLE, ""))
