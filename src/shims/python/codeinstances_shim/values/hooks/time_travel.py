"""Lets time-machine work, which fakes the clock by overwriting pointers inside Python's built-in functions.

It takes whatever it finds in their place for a built-in, so it must find the originals, or it corrupts memory. While it
travels, our hooks pass calls on to those. What is kept then is the real clock that it reads in order to tick.
"""

from __future__ import annotations

import datetime
import time

from ...replace import original_of, replace_builtin, set_member
from ..reads import read_wall_clock
from ..timelines import WALL_CLOCK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def install(machine: Any) -> None:
    """`machine` is its native module. Releases that have `patch_if_needed` never take their pointers out again."""
    python_clock, machines_clock = WALL_CLOCK.real, machine.original_time_ns
    kept = {"original_time_ns": lambda: read_wall_clock(1), "original_time": lambda: read_wall_clock() / 10**9}
    unkept = {name: getattr(machine, name) for name in kept}

    def follow(name: str, is_patched: bool) -> None:
        native = getattr(machine, name)

        def change_pointers() -> None:
            call_with_originals(native)
            WALL_CLOCK.is_faked, WALL_CLOCK.real = is_patched, machines_clock if is_patched else python_clock
            vars(machine).update(kept if is_patched else unkept)

        replace_builtin(machine, name, change_pointers)

    for name, is_patched in (("patch", True), ("patch_if_needed", True), ("unpatch", False)):
        if hasattr(machine, name):
            follow(name, is_patched)


def call_with_originals(function: Callable[[], object]) -> object:
    """Older releases look for the functions each time that they patch, and newer ones once, as they are imported."""
    hooks = [
        (owner, name, member)
        for owner in (time, datetime.datetime, datetime.date)
        for name, member in list(vars(owner).items())
        if original_of(member) is not member
    ]
    for owner, name, hook in hooks:
        set_member(owner, name, original_of(hook))
    try:
        return function()
    finally:
        for owner, name, hook in hooks:
            set_member(owner, name, hook)
