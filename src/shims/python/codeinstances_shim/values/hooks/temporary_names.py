"""Covers the random part of `tempfile`'s names. If a recorded name is taken, `tempfile` asks for another."""

from __future__ import annotations

from random import Random

from ...replace import replace
from ..reads import keep, real_seed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(tempfile: Any) -> None:
    def next_name(names: Any) -> str:
        return keep("tempfile", "".join(Random(real_seed()).choices(names.characters, k=8)))

    replace(tempfile._RandomNameSequence, "__next__", next_name)
