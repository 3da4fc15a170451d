"""One request or job, and which of them the running code belongs to."""

from __future__ import annotations

import atexit
from _contextvars import ContextVar
from _thread import RLock

from .. import settings
from . import journal

if settings.values:
    from ..values import lanes, log
    from ..values.processes import ScopeProcess

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

UNKNOWN = "unknown"

current: ContextVar[Scope | None] = ContextVar("codeinstances_scope", default=None)


class Scope:
    def __init__(self, kind: str, facts: dict[str, object]) -> None:
        self.id = journal.new_id()
        self.has_ended = False
        self.timer_places: set[object] = set()
        self._holds = 0
        self._lock = RLock()
        self._lane = lanes.Lane(ScopeProcess("scope", self.id)) if settings.values else None
        if settings.values:
            # What the start-up read must be known before the start-up is over.
            log.flush()
        journal.write(self.id, kind, {"process": journal.process_id(), **facts})

    @property
    def is_over(self) -> bool:
        return self.has_ended and self._holds == 0

    def enter(self) -> Callable[[], None]:
        """Makes this the running code's scope, until the returned function is called."""
        token = current.set(self)
        if self._lane is None:
            return lambda: current.reset(token)
        self._lane.host = lanes.this_thread.lane
        lane_token = lanes.this_task.set(self._lane)

        def leave() -> None:
            lanes.this_task.reset(lane_token)
            current.reset(token)

        return leave

    def run(self, function: Callable[..., Any], /, *args: Any) -> Any:
        leave = self.enter()
        try:
            return function(*args)
        finally:
            leave()

    def fail(self, error: BaseException) -> None:
        import traceback

        text = "".join(traceback.format_exception(type(error), error, error.__traceback__))
        journal.write(self.id, "error", {"type": type(_only_member(error)).__name__, "text": text})

    def hold(self) -> None:
        """For work that may go on after the handler has returned."""
        with self._lock:
            self._holds += 1
            if self.has_ended and self._holds == 1:
                journal.write(self.id, "busy")

    def release(self) -> None:
        with self._lock:
            self._holds -= 1
            if self.has_ended and self._holds == 0:
                self._write_last("idle", {})

    def end(self) -> None:
        with self._lock:
            if not self.has_ended:
                self.has_ended = True
                self._write_last("end", {"busy": self._holds > 0})

    def _write_last(self, kind: str, facts: dict[str, object]) -> None:
        if settings.values:
            log.flush()
        journal.write(self.id, kind, facts)


def _only_member(error: BaseException) -> BaseException:
    """A task group wraps whatever one of its tasks raised."""
    members = getattr(error, "exceptions", None)
    return _only_member(members[0]) if isinstance(members, tuple) and len(members) == 1 else error


def owner() -> str:
    """The id of the scope for which the running code works, or else of its process."""
    scope = current.get()
    lane = lanes.own_lane() if settings.values else None
    item = lane and lane.job and lane.job_in_hand()
    # A worker loop does each item of its queue for whoever put that in.
    sender = item.lane.process.owner if item else ""
    if scope is None or (sender and scope.has_ended):
        return sender or journal.process_id()
    if scope.is_over:
        # Only what a library started in it is still running, and that may work for anyone.
        return UNKNOWN
    # This is a worker that the scope started for everyone, or else the scope has only borrowed the item.
    return UNKNOWN if sender not in ("", scope.id) else scope.id


def begin_worker() -> None:
    """For one of several like processes of a server. Any of them must get the values of the one that was recorded."""
    worker = journal.begin_process(is_worker=True)
    # A process that the worker forks inherits this, but has another id.
    atexit.register(lambda: journal.write(journal.process_id(), "exit"))
    if settings.values:
        lanes.main = lanes.this_thread.lane = lanes.Lane(ScopeProcess("worker", worker))


def end_start_up() -> None:
    """For a client that gets no file. What is done for it would otherwise be in every file, as the start-up's."""
    if settings.values:
        log.flush()
    journal.write(journal.process_id(), "serving")


def forget_parent() -> None:
    """A process that a scope forks may be a pool's, which goes on to work for others."""
    journal.forget_parent()
    current.set(None)
