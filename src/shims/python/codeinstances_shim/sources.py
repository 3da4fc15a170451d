"""Tells the recorder of each file that this process loads as code, before that code runs.

An audit hook sees every way of loading, and is in no traceback, since it has returned by the time the code runs.
"""

from __future__ import annotations

import os
import sys

from . import settings
from .unmocked import append_to

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_EVENTS = frozenset(("exec", "compile", "import", "cpython.run_file"))
# These compile a file in order to run it. A linter or `py_compile` compiles files too, but as data.
_LOADERS = {
    ("importlib._bootstrap_external", "get_code"),
    ("_frozen_importlib_external", "get_code"),
    ("runpy", "_get_code_from_file"),
    ("_pytest.assertion.rewrite", "_rewrite_test"),
}
_LOADER_DEPTH = 3
_LEFT_OUT = (os.path.dirname(os.__file__) + os.sep, os.path.dirname(__file__) + os.sep)
_seen: set[str] = set()


def report_sources() -> None:
    sys.addaudithook(_on_event)


# The events are bound as a default, since the hook is still called while Python clears its modules at exit.
def _on_event(event: str, args: tuple[Any, ...], events: frozenset[str] = _EVENTS) -> None:
    if event not in events:
        return
    try:
        if event == "exec":
            _report(args[0].co_filename)
        elif event == "cpython.run_file":
            _report(args[0])
        # An import names a file only if that is an extension module.
        elif args[1] and (event == "import" or _is_loading(sys._getframe(1))):
            _report(args[1])
    except Exception:
        # An error here would become the program's. Most likely the run is over, and its folder gone.
        return


def _is_loading(frame: FrameType | None) -> bool:
    for _ in range(_LOADER_DEPTH):
        if frame is None:
            break
        if (frame.f_globals.get("__name__"), frame.f_code.co_name) in _LOADERS:
            return True
        frame = frame.f_back
    return False


def _report(name: str) -> None:
    # Some installations keep their packages inside the standard library, and a package may be a link to a checkout.
    if name.startswith("<") or (name.startswith(_LEFT_OUT) and "-packages" not in name):
        return
    path = name if name.startswith(os.sep) else os.path.join(os.getcwd(), name)
    if path in _seen:
        return
    _seen.add(path)
    append_to(settings.sources, _file_of(path).encode(sys.getfilesystemencoding(), "surrogateescape") + b"\0")


def _file_of(path: str) -> str:
    """The archive, for a module inside one. Raises for a name that was only made up for `compile`."""
    while True:
        try:
            os.stat(path)
        except NotADirectoryError:
            path = path.rpartition(os.sep)[0]
        else:
            return path
