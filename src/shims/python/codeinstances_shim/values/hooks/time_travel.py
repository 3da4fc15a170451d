"""Lets time-machine work, which fakes the clock by overwriting pointers inside Python's built-in functions.

It takes whatever it finds in their place for a built-in, so it must find the originals, or it corrupts memory. While it
travels, our hooks pass calls on to those. What is kept then is the real clock that it reads in order to tick.
"""

from __future__ import annotations

import datetime
import sys
import time

from ...replace import original_of, replace_builtin, set_member
from ..reads import read_wall_clock
from ..timelines import WALL_CLOCK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def install(machine: Any) -> None:
    """`machine` is its native module."""
    if hasattr(machine, "unpatch"):
        _follow_each_trip(machine)
    else:
        _follow_lasting_patch(machine)


def _follow_each_trip(machine: Any) -> None:
    python_clock, machines_clock = WALL_CLOCK.real, machine.original_time_ns
    kept = {"original_time_ns": lambda: read_wall_clock(1), "original_time": lambda: read_wall_clock() / 10**9}
    if hasattr(machine, "original_monotonic"):
        # Before release 3 these serve its monotonic clock too, which the shim reads while it is keeping a value.
        kept.clear()
    unkept = {name: getattr(machine, name) for name in kept}

    def follow(name: str, is_patched: bool) -> None:
        native = getattr(machine, name)

        def change_pointers() -> None:
            call_with_originals(native)
            WALL_CLOCK.is_faked, WALL_CLOCK.real = is_patched, machines_clock if is_patched else python_clock
            vars(machine).update(kept if is_patched else unkept)

        replace_builtin(machine, name, change_pointers)

    follow("patch", is_patched=True)
    follow("unpatch", is_patched=False)


def _follow_lasting_patch(machine: Any) -> None:
    """Older releases never take their pointers out, and only their list of trips says whether they travel."""
    native = machine.patch_if_needed

    def patch_if_needed() -> None:
        call_with_originals(native)
        WALL_CLOCK.real = machine.original_time_ns
        WALL_CLOCK.is_faked = sys.modules["time_machine"].coordinates_stack

    replace_builtin(machine, "patch_if_needed", patch_if_needed)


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
