"""Marks one job of a worker as a run of its own."""

from __future__ import annotations

import sys
from contextlib import AbstractContextManager, nullcontext


def run(name: str) -> AbstractContextManager[None]:
    """Under `codeinstances record --split`, keeps what happens in this block in an instance of its own.

    Without a recorder it does nothing.
    """
    if not isinstance(name, str):
        raise TypeError(f"a run's name must be a str, not {type(name).__name__}")
    # Before the program starts, the recorder loads its shim, which has this member only under `--split`.
    job = getattr(sys.modules.get("codeinstances_shim"), "job", None)
    marked: AbstractContextManager[None] = job(name) if job else nullcontext()
    return marked
