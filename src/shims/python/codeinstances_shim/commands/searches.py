"""Keeps what `shutil.which` says of a kept command. See "Searches for a command" in docs/shim-protocol.md."""

from __future__ import annotations

import os
import re

from .. import settings
from ..replace import replace
from ..values import log
from ..values.recorded_lines import read_recorded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PROCESS = "commandsearches"

# How often this process has looked for each name.
_counts: dict[str, int] = {}


def install(shutil: Any) -> None:
    native = shutil.which

    def which(cmd: Any, *args: Any, **kwargs: Any) -> Any:
        real, name = native(cmd, *args, **kwargs), os.fsdecode(cmd)
        if not any(re.search(settings.tools["names"], one) for one in (name, os.path.basename(name))):
            return real
        path = _kept_path(name, os.fsdecode(real or ""))
        if path == os.fsdecode(real or ""):
            return real
        return (os.fsencode(path) if isinstance(cmd, bytes) else path) or None

    replace(shutil, "which", which)


def forget_searches() -> None:
    _counts.clear()


def _kept_path(name: str, path: str) -> str:
    _counts[name] = count = _counts.get(name, -1) + 1
    recorded = [line for line in _recorded_searches() if line["name"] == name]
    # A replay that looks more often than the recording did gets the last answer again.
    known = [line for line in recorded if line["count"] == count] or recorded[-1:] * (settings.mode == "replay")
    if known:
        path = known[0]["path"]
    if settings.mode != "replay":
        log.write({"process": _PROCESS, "name": name, "count": count, "path": path})
    return path


def _recorded_searches() -> list[Any]:
    try:
        return read_recorded(_PROCESS)
    except OSError:
        # This process may not read there, which must not become the program's error.
        return []
