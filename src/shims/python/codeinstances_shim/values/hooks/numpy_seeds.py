"""Every numpy generator that is given no seed draws one through this name."""

from __future__ import annotations

from ..reads import keep, real_seed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(bit_generator: Any) -> None:
    def randbits(bits: int) -> int:
        real = "".join(real_seed() for _ in range(0, bits, 128))
        return int(keep("random:numpy-seed", real), 16) % (1 << bits)

    bit_generator.randbits = randbits
