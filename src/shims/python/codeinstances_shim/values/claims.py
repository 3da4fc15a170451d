"""Lets the processes of a run agree on who was first."""

from __future__ import annotations

import os

from .. import settings


def claim(name: str) -> bool:
    """False if the name has been claimed before."""
    try:
        os.close(os.open(f"{settings.folder}/claims/{name}", os.O_CREAT | os.O_EXCL, 0o600))
    except OSError as error:
        # Any other error means that the run is over, and nobody is left to compete with.
        return not isinstance(error, FileExistsError)
    return True


def is_claimed(name: str) -> bool:
    return os.access(f"{settings.folder}/claims/{name}", os.F_OK)
