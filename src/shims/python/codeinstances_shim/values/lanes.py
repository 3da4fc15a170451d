"""A thread, task or job. Its reads keep their order, whatever other lanes do."""

from __future__ import annotations

import os
import sys
from _contextvars import ContextVar
from _thread import _local

from .loops import nearest_loop
from .notes import warn_of_failure
from .processes import PARENT_VARIABLE, Process
from .sites import site_of
from .streams import Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any, Protocol

    from .loops import RunningLoop
    from .sites import Site

    class HeldJob(Protocol):
        """What a lane knows of a queue's item that it has taken."""

        lane: Lane
        loop: RunningLoop
        outer: HeldJob | None
        ledger: object

        def repay(self) -> None: ...


_QUEUE_GETS = ("Queue.get", "SimpleQueue.get")


class Lane:
    # These are for queues, and explained in jobs.py.
    job: HeldJob | None = None
    items_taken = 0
    last_fed: object = None
    before_first_read: Callable[[], None] | None = None
    # For a lane that only waits for a queue's item, as `wait_for` starts one: whose item it is, and where that lane is.
    fetches_for: tuple[Lane, RunningLoop | None, HeldJob | None] | None = None

    def __init__(self, process: Process, lane_id: str = "", edited: Site | None = None) -> None:
        self.process = process
        self.id = lane_id
        self.edited = edited
        self.streams: dict[str, Stream] = {}
        # For a task, the lane of the thread that runs it.
        self.host: Lane | None = None

    def open_stream(self, site: Site) -> Stream:
        if announce := self.before_first_read:
            self.before_first_read = None
            announce()
        # Threads can share a lane. If two get here at once, both must end up with the same stream.
        return self.streams.setdefault(site.key, Stream(self.process, self.id, site, self.edited))

    def job_in_hand(self) -> HeldJob | None:
        job = self.job
        while job and not job.loop.is_still_running():
            job = job.outer
        return job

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
# Only in a test runner's process: by its kind, a lane for work that is started while no values are kept.
unkept_branch: Callable[[str], Lane | None] | None = None


def begin_process(parent: str) -> None:
    global main
    main = this_thread.lane = Lane(Process(parent))


def own_lane() -> Lane | None:
    """The running thread's or task's, whatever job it has taken. None in a thread that the shim didn't see start."""
    thread, task = this_thread.lane, this_task.get()
    if task is not None and (thread is None or task.host is thread):
        return task
    return thread


def current_lane() -> Lane:
    lane = own_lane() or main
    if lane.process.is_over:
        lane = main
    job = lane.job and lane.job_in_hand()
    return job.lane if job else lane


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
    kind = f"lane:{name if isinstance(name, str) else type(work).__name__}"
    stream = stream_of(kind, sys._getframe())
    if stream is None:
        return unkept_branch(kind) if unkept_branch else None
    lane = Lane(current_lane().process, stream.name_child(), stream.edited)
    if _is_queue_get(work) and (worker := own_lane()):
        lane.fetches_for = (worker, nearest_loop(), worker.job_in_hand())
    return lane


def _is_queue_get(work: Any) -> bool:
    # `asyncio.to_thread` passes the function to a partial of `Context.run`.
    if type(work).__module__ == "functools" and type(work).__name__ == "partial" and work.args:
        work = work.args[0]
    name = getattr(work, "__qualname__", None)
    return isinstance(name, str) and name in _QUEUE_GETS


begin_process(os.environ.get(PARENT_VARIABLE, ""))
