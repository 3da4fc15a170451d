"""Tells the recorder which files this process writes. See "Reporting writes" in docs/shim-protocol.md."""

from __future__ import annotations

import os
import sys

from .. import settings
from ..unmocked import append_to

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# For each audit event: where its arguments have a path, where they have the descriptor of the folder that this path
# starts from, and whether all that is below the path changes too.
_WRITES: dict[str, tuple[tuple[int, int | None, bool], ...]] = {
    "open": ((0, None, False),),
    "os.chmod": ((0, 2, False),),
    "os.link": ((1, 3, False),),
    "os.mkdir": ((0, 2, False),),
    "os.remove": ((0, 1, False),),
    "os.rename": ((0, 2, True), (1, 3, True)),
    "os.rmdir": ((0, 1, False),),
    "os.symlink": ((1, 2, False),),
    "os.truncate": ((0, None, False),),
    "shutil.rmtree": ((0, 1, True),),
    "sqlite3.connect": ((0, None, False),),
}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT


def _is_asked() -> bool:
    return bool(settings.sources) and settings.mode != "replay"


def install(_os: Any) -> None:
    if _is_asked():
        sys.addaudithook(_on_event)


def report_other_command() -> None:
    if _is_asked():
        _append("command")


# The table is bound as a default, since the hook is still called while Python clears its modules at exit.
def _on_event(event: str, args: tuple[Any, ...], writes: Any = _WRITES) -> None:
    if event not in writes:
        return
    try:
        if event == "open" and not args[2] & _WRITING:
            return
        for at, folder_at, is_whole in writes[event]:
            folder = -1 if folder_at is None or args[folder_at] is None else args[folder_at]
            start = os.getcwd() if folder < 0 else os.readlink(f"/proc/self/fd/{folder}")
            path = os.path.normpath(os.path.join(start, os.fsdecode(args[at])))
            if not path.startswith(settings.folder):
                _append(f"{path}/" if is_whole else path)
    except Exception:
        # An error here would become the program's. Most likely it gave a descriptor in the place of a path.
        return


def _append(entry: str) -> None:
    try:
        append_to(f"{settings.folder}/written", os.fsencode(entry) + b"\0")
    except OSError:
        # The run is over.
        return
