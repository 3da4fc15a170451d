"""How a hook gets its value. The hook must make the call itself, since its caller is found by counting frames."""

from __future__ import annotations

from os import urandom
from sys import _getframe

from .lanes import stream_of
from .timelines import WALL_CLOCK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

MICROSECOND = 1000


def hook_caller() -> FrameType | None:
    """None when native code made the call with no Python below it."""
    return _getframe(1).f_back


def read_wall_clock(grain: int = MICROSECOND) -> int:
    stream = stream_of("clock", _getframe(1).f_back)
    return stream.read_clock(WALL_CLOCK, grain) if stream else WALL_CLOCK.real()


def keep(kind: str, real: str) -> str:
    stream = stream_of(kind, _getframe(1).f_back)
    return stream.keep(real) if stream else real


def real_seed() -> str:
    return urandom(16).hex()
