"""Takes a scope along into the tasks, timers, threads and pool jobs that it starts, and keeps it open for them."""

from __future__ import annotations

import os
import sys

from ..callers import nearest_caller
from ..replace import replace
from ..values.started_package import installed_package, is_the_program
from .scope import Scope, current

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_SCOPE = "_codeinstances_scope"
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
# Their threads work for whoever gives them a job, and each job brings its scope along.
_POOLS = ("concurrent.futures.", "anyio.", "multiprocessing.", "trio.")
_TIMER_POLL_SECONDS = 0.05

_library_files: dict[str, bool] = {}


def install(module: Any) -> None:
    if module.__name__ == "threading":
        _follow_threads(module.Thread)
    elif module.__name__ == "concurrent.futures.thread":
        _follow_pool_jobs(module.ThreadPoolExecutor)
    else:
        loop_class = module.Loop if module.__name__ == "uvloop" else module.BaseEventLoop
        _follow_tasks(loop_class)
        for name in ("call_later", "call_at"):
            _follow_timers(loop_class, name)


def _is_library(code: Any) -> bool:
    """What a library starts in the background, such as a pool's upkeep, may never end and serves everyone."""
    path = getattr(code, "co_filename", "")
    if path not in _library_files:
        package = installed_package(path)
        _library_files[path] = package is not None and not is_the_program(package)
    return _library_files[path]


def _follow_tasks(loop_class: Any) -> None:
    native = loop_class.create_task

    def create_task(loop: Any, coro: Any, **options: Any) -> Any:
        task = native(loop, coro, **options)
        scope = current.get()
        if scope and not (_is_library(getattr(coro, "cr_code", None)) and _is_library(_starter())):
            scope.hold()
            task.add_done_callback(lambda _: _finish_task(task, scope))
        return task

    replace(loop_class, "create_task", create_task)


def _follow_timers(loop_class: Any, name: str) -> None:
    native = getattr(loop_class, name)

    def set_timer(loop: Any, /, *args: Any, **options: Any) -> Any:
        timer = native(loop, *args, **options)
        if scope := current.get():
            caller = sys._getframe(1)
            # Whoever sleeps is a task, and has been counted.
            if nearest_caller(caller, "asyncio") is not caller or _is_library(caller.f_code):
                return timer
            place = (caller.f_code, caller.f_lasti)
            # A timer that is set again and again after the response is there for everyone.
            if not (scope.has_ended and place in scope.timer_places):
                scope.timer_places.add(place)
                scope.hold()
                _release_after(loop, timer, timer.when() if hasattr(timer, "when") else 0, scope)
        return timer

    replace(loop_class, name, set_timer)


def _release_after(loop: Any, timer: Any, due: float, scope: Scope) -> None:
    """Nothing tells of a timer that is cancelled, so it is asked."""
    if timer.cancelled() or loop.time() > due + _TIMER_POLL_SECONDS:
        scope.release()
    else:
        loop.call_later(_TIMER_POLL_SECONDS, _release_after, loop, timer, due, scope)


def _starter() -> Any:
    """The code that called asyncio to start a task."""
    return nearest_caller(sys._getframe(), "asyncio").f_code


def _finish_task(task: Any, scope: Scope) -> None:
    # Whoever waits for the task asks for its exception after this callback. The loop of `asyncio.run` may not go on for
    # another turn, so the scope is held for that only where it must be.
    if scope.has_ended and _has_unseen_exception(task):
        task.get_loop().call_soon(_fail_unless_seen, task, scope)
    else:
        scope.release()


def _has_unseen_exception(task: Any) -> bool:
    # Asking the task for its exception would keep asyncio from logging it.
    return bool(getattr(task, "_log_traceback", False))


def _fail_unless_seen(task: Any, scope: Scope) -> None:
    if _has_unseen_exception(task):
        scope.fail(task._exception)
    scope.release()


def _follow_threads(thread_class: Any) -> None:
    native_start, native_bootstrap = thread_class.start, thread_class._bootstrap_inner

    def start(thread: Any) -> None:
        scope = current.get()
        if scope is None or not _works_for_its_starter(thread):
            return native_start(thread)  # type: ignore[no-any-return]
        vars(thread)[_SCOPE] = scope
        scope.hold()
        try:
            native_start(thread)
        except RuntimeError:
            scope.release()
            raise

    def bootstrap(thread: Any) -> None:
        scope = vars(thread).pop(_SCOPE, None)
        if scope is None:
            return native_bootstrap(thread)  # type: ignore[no-any-return]
        current.set(scope)
        report = thread._invoke_excepthook

        def report_exception(*args: Any) -> Any:
            error = sys.exc_info()[1]
            if isinstance(error, Exception):
                scope.fail(error)
            return report(*args)

        thread._invoke_excepthook = report_exception
        try:
            native_bootstrap(thread)
        finally:
            scope.release()

    replace(thread_class, "start", start)
    replace(thread_class, "_bootstrap_inner", bootstrap)


def _works_for_its_starter(thread: Any) -> bool:
    if type(thread).__module__ == "threading" and type(thread).__name__ == "Timer":
        work = thread.function
    else:
        work = getattr(thread, "_target", None) or thread.run
    if str(getattr(work, "__module__", "")).startswith(_POOLS):
        return False
    code = getattr(work, "__code__", None)
    path = getattr(code, "co_filename", "")
    is_standard = path.startswith(_STANDARD_LIBRARY) and not installed_package(path)
    return not (thread.daemon and (is_standard or _is_library(code)))


def _follow_pool_jobs(executor_class: Any) -> None:
    native = executor_class.submit

    def submit(executor: object, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        scope = current.get()
        if scope is None:
            return native(executor, function, *args, **kwargs)

        def in_scope() -> Any:
            token = current.set(scope)
            try:
                return function(*args, **kwargs)
            finally:
                current.reset(token)

        # A pool job's values are kept under its function's name.
        in_scope.__qualname__ = str(getattr(function, "__qualname__", type(function).__name__))
        future = native(executor, in_scope)
        scope.hold()
        future.add_done_callback(lambda _: scope.release())
        return future

    replace(executor_class, "submit", submit)
