"""Follows the process itself: its output, its forks, and the jobs that its code marks."""

from __future__ import annotations

import atexit
import sys

from .. import settings
from . import journal
from .scope import Scope, current, forget_parent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import TracebackType
    from typing import Any


def install(os: Any) -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=journal.flush, after_in_child=forget_parent)
    atexit.register(journal.flush)
    for name in ("stdout", "stderr"):
        if stream := getattr(sys, name):
            _copy_output(stream, name)
    vars(sys.modules[__name__.partition(".")[0]])["job"] = Job


def _copy_output(stream: Any, name: str) -> None:
    native = stream.write

    def write(text: str, /) -> Any:
        written = native(text)
        if scope := current.get():
            journal.write_bytes(scope.id, name, text.encode(errors="backslashreplace"))
        return written

    stream.write = write


class Job:
    """What `codeinstances.run` gives under the recorder. Inside a request or another job, it does nothing."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._begun: tuple[Scope, Callable[[], None]] | None = None

    def __enter__(self) -> None:
        outer = current.get()
        if not journal.inherited and (outer is None or outer.has_ended):
            if settings.values:
                from ..values.sites import job_functions

                job_functions.add(sys._getframe(1).f_code)
            scope = Scope("job", {"name": self._name})
            self._begun = (scope, scope.enter())

    def __exit__(self, _type: object, error: BaseException | None, _traceback: TracebackType | None) -> None:
        if self._begun is None:
            return
        (scope, leave), self._begun = self._begun, None
        if error is not None and not (isinstance(error, SystemExit) and not error.code):
            scope.fail(error)
        leave()
        scope.end()
