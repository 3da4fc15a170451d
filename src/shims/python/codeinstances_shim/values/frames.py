"""Tells whose code a frame runs."""

from __future__ import annotations

import os
import sys

from ..check_in import warn
from .own_code import is_own_file
from .started_package import installed_package

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

# What lies below a boundary, such as the import system, says nothing about the read above it.
USER, LIBRARY, BOUNDARY, DEBUGGER = range(1, 5)

_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_SHIM = os.path.dirname(os.path.dirname(__file__)) + os.sep
_SCRIPTS = os.path.dirname(sys.executable or os.sep)
_DEBUGGERS = {"pdb.py", "bdb.py", "ipdb", "pudb", "debugpy", "pydevd.py", "_pydevd_bundle", "_pydev_bundle"}
# pydevd starts each of the program's threads from here.
_THREAD_STARTER = "pydev_monkey.py"
# These call a default factory on the user's behalf, or turn entropy into what the user asked for.
_GO_BETWEENS = ("pydantic", "random", "secrets")
# multiprocessing starts its processes with python -c.
_WORKER_COMMANDS = (("multiprocessing.spawn",), ("multiprocessing.forkserver",))

owners_by_file: dict[str, int] = {}
# Files that `is_for_user` has refused, and always will.
never_for_user: set[str] = set()


def owner_of(frame: FrameType) -> int:
    path = frame.f_code.co_filename
    if path.startswith("<") and not path.startswith("<frozen"):
        return _owner_without_file(frame)
    return owners_by_file.get(path) or _owner_of_file(path, frame)


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def is_for_user(frame: FrameType) -> bool:
    """Whether a value that this frame reads goes straight to the user's code."""
    if owner_of(frame) == USER:
        return True
    if package_of(frame) in _GO_BETWEENS:
        return frame.f_back is not None and is_for_user(frame.f_back)
    if not frame.f_code.co_filename.startswith("<"):
        never_for_user.add(frame.f_code.co_filename)
        return False
    # Generated code, such as a dataclass's __init__.
    path = frame.f_globals.get("__file__")
    return isinstance(path, str) and (owners_by_file.get(path) or _owner_of_file(path, frame)) == USER


def is_for_debugger(frame: FrameType | None) -> bool:
    while frame is not None and (owner := owner_of(frame)) != USER:
        if owner == DEBUGGER:
            return True
        frame = frame.f_back
    return False


def _owner_of_file(path: str, frame: FrameType) -> int:
    parts = path.split(os.sep)
    if path.startswith("<frozen"):
        owner = BOUNDARY if "importlib" in path else LIBRARY
    elif _DEBUGGERS.intersection(parts) and parts[-1] != _THREAD_STARTER:
        owner = DEBUGGER
    elif path.startswith(_SHIM) or os.path.dirname(path) == _SCRIPTS or parts[-1] == _THREAD_STARTER:
        owner = LIBRARY
    elif path.startswith(_STANDARD_LIBRARY) and not installed_package(path):
        owner = LIBRARY
    else:
        try:
            owner = USER if is_own_file(path, frame.f_globals) else LIBRARY
        except Exception as error:
            warn(f"Python's shim judged {path} by its folder alone, so its values may not come back: {error!r}")
            owner = LIBRARY if installed_package(path) else USER
    owners_by_file[path] = owner
    return owner


def _owner_without_file(frame: FrameType) -> int:
    if frame.f_code.co_name == "<module>" and frame.f_back and owner_of(frame.f_back) == DEBUGGER:
        return DEBUGGER
    if frame.f_code.co_names[:1] in _WORKER_COMMANDS:
        return LIBRARY
    # python -c, or a script on standard input.
    is_main = frame.f_globals.get("__name__") == "__main__" and frame.f_globals.get("__file__", "<stdin>") == "<stdin>"
    return USER if is_main else LIBRARY
