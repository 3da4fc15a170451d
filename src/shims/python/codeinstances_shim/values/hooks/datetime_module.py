"""Changes methods on the real types. A subclass in their place would break pandas, pickle and sqlite."""

from __future__ import annotations

import sys

from ...replace import replace_class_method
from ..reads import read_wall_clock
from ..timelines import WALL_CLOCK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_UTCNOW_WARNING = (
    "datetime.datetime.utcnow() is deprecated and scheduled for removal in a future version. "
    "Use timezone-aware objects to represent datetimes in UTC: datetime.datetime.now(datetime.UTC)."
)
_BuiltinClassMethod = type(vars(dict)["fromkeys"])


def install(module: Any) -> None:
    # Taken now, since the program may put mocks in their place.
    datetime, date, utc = module.datetime, module.date, module.timezone.utc
    native_now, native_utcnow, native_today = vars(datetime)["now"], vars(datetime)["utcnow"], vars(date)["today"]
    if type(native_now) is not _BuiltinClassMethod:
        # The type is hooked already, or it is written in Python and asks `time.time`.
        return
    # Python's own `now` doesn't go through a subclass's `fromtimestamp` either.
    from_timestamp = vars(datetime)["fromtimestamp"]

    def now(cls: Any, /, tz: Any = None) -> Any:
        if WALL_CLOCK.is_faked:
            return native_now(cls, tz)
        return from_timestamp(cls, read_wall_clock() / 10**9, tz)

    def utcnow(cls: Any, /) -> Any:
        if WALL_CLOCK.is_faked:
            return native_utcnow(cls)
        if sys.version_info >= (3, 12):
            import warnings

            warnings.warn(_UTCNOW_WARNING, DeprecationWarning, stacklevel=2)
        at = from_timestamp(datetime, read_wall_clock() / 10**9, utc)
        return cls(at.year, at.month, at.day, at.hour, at.minute, at.second, at.microsecond, None)

    def today(cls: Any, /) -> Any:
        return native_today(cls) if WALL_CLOCK.is_faked else date.fromtimestamp(read_wall_clock() / 10**9)

    replace_class_method(datetime, "now", now)
    replace_class_method(datetime, "utcnow", utcnow)
    # `today` asks `time.time`, where it finds our hook or the program's mock. From 3.15, that of a plain date doesn't.
    if sys.version_info >= (3, 15):
        replace_class_method(date, "today", today, only_for=date)
