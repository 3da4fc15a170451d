"""Covers the functions of `random`, and a `Random` that is given no seed."""

from __future__ import annotations

import os
import sys

from ...replace import replace
from ..reads import keep, real_seed
from ..shared_generator import SharedGenerator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(random: Any) -> None:
    native_seed, global_generator = random.Random.seed, random._inst

    def seed(self: object, a: Any = None, version: int = 2) -> None:
        native_seed(self, int(keep("random:seed", real_seed()), 16) if a is None else a, version)
        if self is global_generator:
            shared.is_programs = a is not None

    shared = SharedGenerator(random, "random", random.Random)
    shared.split_draws(global_generator, but=("seed", "getstate", "setstate"))
    shared.follow_getter("getstate", reseed=random.seed)
    shared.follow_setter("setstate")
    shared.follow_seed()
    replace(random.Random, "seed", seed)
    # A .pth file can import `random` before the shim starts.
    random._urandom = sys.modules["os"].urandom
    # Python seeds the global generator afresh in a forked child.
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: setattr(shared, "is_programs", False))
