"""Finds the code on whose behalf a hook was called."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

_SHIM = __name__.partition(".")[0]


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def nearest_caller(frame: FrameType, *go_betweens: str) -> FrameType:
    """The first frame, from this one up, that is neither the shim's nor of one of these packages."""
    while frame.f_back and package_of(frame) in (_SHIM, *go_betweens):
        frame = frame.f_back
    return frame
