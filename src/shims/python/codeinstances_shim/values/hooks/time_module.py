"""Covers `time`. Libraries and event loops keep the real monotonic clock, so their waits take real time."""

from __future__ import annotations

from sys import _getframe

from ...replace import replace_builtin
from ..frames import USER, is_for_user, never_for_user, owners_by_file
from ..lanes import stream_of
from ..reads import read_wall_clock
from ..timelines import TIMELINES, WALL_CLOCK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SECOND = 10**9
# In nanoseconds: about what a float can tell apart at today's distance from the epoch.
_FLOAT_GRAIN = 250


def install(time: Any) -> None:
    native_localtime, native_strftime, native_asctime = time.localtime, time.strftime, time.asctime
    native_time, native_time_ns, native_ctime = time.time, time.time_ns, time.ctime

    def read_seconds() -> Any:
        stream = None if WALL_CLOCK.is_faked else stream_of("clock", _getframe().f_back)
        return stream.read_clock(WALL_CLOCK, _FLOAT_GRAIN) / _SECOND if stream else native_time()

    def strftime(*args: Any) -> Any:
        if len(args) == 1 and not WALL_CLOCK.is_faked:
            return native_strftime(*args, native_localtime(read_wall_clock() // _SECOND))
        return native_strftime(*args)

    def asctime(*args: Any) -> Any:
        return native_asctime(*(args or [native_localtime(read_wall_clock() // _SECOND)]))

    def ctime(seconds: float | None = None, /) -> Any:
        return native_ctime(read_wall_clock() // _SECOND if seconds is None else seconds)

    replace_builtin(time, "time", read_seconds)
    replace_builtin(time, "time_ns", lambda: native_time_ns() if WALL_CLOCK.is_faked else read_wall_clock(1))
    replace_builtin(time, "strftime", strftime)
    replace_builtin(time, "asctime", asctime)
    replace_builtin(time, "ctime", ctime)
    for name in ("localtime", "gmtime"):
        _default_to_now(time, name)
    for name in ("monotonic", "perf_counter"):
        _keep_durations(time, name, in_seconds=True)
        _keep_durations(time, f"{name}_ns", in_seconds=False)


def _default_to_now(time: Any, name: str) -> None:
    native = getattr(time, name)

    def convert(seconds: float | None = None, /) -> Any:
        return native(read_wall_clock() // _SECOND if seconds is None and not WALL_CLOCK.is_faked else seconds)

    replace_builtin(time, name, convert)


def _keep_durations(time: Any, name: str, in_seconds: bool) -> None:
    native = getattr(time, name)
    kind = f"duration:{name.removesuffix('_ns')}"
    timeline = TIMELINES[kind]
    grain = _FLOAT_GRAIN if in_seconds else 1

    def read() -> Any:
        try:
            caller = _getframe(1)
        except ValueError:
            # Native code made the call, with no Python below it.
            return native()
        path = caller.f_code.co_filename
        if path not in never_for_user and (owners_by_file.get(path) == USER or is_for_user(caller)):
            stream = stream_of(kind, caller)
            if stream:
                value = stream.read_clock(timeline, grain)
                return value / _SECOND if in_seconds else value
        return native()

    replace_builtin(time, name, read)
