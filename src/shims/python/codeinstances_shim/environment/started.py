"""On replay, tells the recorder of each command that runs for real, so that it can suggest --tool."""

from __future__ import annotations

import os

from .. import settings
from ..json_text import format_json
from ..replace import replace
from ..unmocked import append_to

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_CHARACTERS = 200


def install(module: Any) -> None:
    """Where commands are kept, the hooks for that do the reporting."""
    # Not the function that starts the process: on replay alone, we would be in the traceback of its errors.
    owner, name = (module, "system") if module.__name__ == "os" else (module.Popen, "_get_handles")
    native = getattr(owner, name)

    def system(command: Any) -> Any:
        report_started(command, shell=True)
        return native(command)

    def get_handles(popen: Any, *streams: Any) -> Any:
        args = getattr(popen, "args", ())
        report_started(args, shell=isinstance(args, str) and " " in args)
        return native(popen, *streams)

    replace(owner, name, system if name == "system" else get_handles)


def report_started(args: Any, shell: bool = False) -> None:
    words = list(args) if isinstance(args, (list, tuple)) else [args]
    try:
        cut = [os.fsdecode(word)[:_MOST_CHARACTERS] for word in (["/bin/sh", "-c", *words] if shell else words)]
        append_to(settings.started, f"{format_json(cut)}\n".encode())
    except (OSError, TypeError):
        # Python refuses wrong arguments by itself, and a run that is over needs no suggestion.
        return
