"""On replay, tells the recorder of each command that runs for real, so that it can suggest --tool."""

from __future__ import annotations

import os

from .. import settings
from ..json_text import format_json
from ..replace import replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_CHARACTERS = 200
# Among the arguments of `Popen._execute_child`.
_SHELL_POSITION = 10


def install(module: Any) -> None:
    owner, name = (module, "system") if module.__name__ == "os" else (module.Popen, "_execute_child")
    native = getattr(owner, name)

    def system(command: Any) -> Any:
        _report(command, shell=True)
        return native(command)

    def execute_child(*args: Any) -> Any:
        _report(args[1], args[_SHELL_POSITION])
        return native(*args)

    replace(owner, name, system if name == "system" else execute_child)


def _report(args: Any, shell: bool) -> None:
    words = list(args) if isinstance(args, (list, tuple)) else [args]
    if (stand_in := settings.tools.get("standIn")) and words[: len(stand_in)] == stand_in:
        return
    try:
        cut = [os.fsdecode(word)[:_MOST_CHARACTERS] for word in (["/bin/sh", "-c", *words] if shell else words)]
        log = os.open(settings.started, os.O_WRONLY | os.O_APPEND)
        try:
            os.write(log, f"{format_json(cut)}\n".encode())
        finally:
            os.close(log)
    except (OSError, TypeError):
        # Python refuses wrong arguments by itself, and a run that is over needs no suggestion.
        return
