"""Covers `numpy.random.rand` and the other functions of numpy's legacy global generator."""

from __future__ import annotations

from ..shared_generator import SharedGenerator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(random: Any) -> None:
    native_seed = random.seed
    shared = SharedGenerator(random, "random:numpy", lambda seed: random.RandomState(random.MT19937(seed)))
    shared.split_draws(random.mtrand._rand, but=("seed", "get_state", "set_state"))
    shared.follow_getter("get_state", reseed=lambda seed: native_seed(seed % 2**32))
    shared.follow_setter("set_state")
    if hasattr(random, "set_bit_generator"):
        shared.follow_setter("set_bit_generator")
    shared.follow_seed()
