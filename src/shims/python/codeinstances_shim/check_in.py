"""The file that shows the recorder that the shim ran, and takes its warnings."""

import os

from . import settings


def check_in() -> None:
    _append("")


def warn(message: str) -> None:
    _append(" ".join(message.splitlines()) + "\n")


def _append(text: str) -> None:
    try:
        with open(f"{settings.folder}/shims/python-{os.getpid()}", "ab") as file:
            file.write(text.encode(errors="replace"))
    except OSError:
        # The run is over, or this process may not write there. Neither is the program's concern.
        return
