"""Changes three methods on the real types. A subclass in their place would break pandas, pickle and sqlite."""

from __future__ import annotations

import gc
import sys

from ..reads import read_wall_clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_UTCNOW_WARNING = (
    "datetime.datetime.utcnow() is deprecated and scheduled for removal in a future version. "
    "Use timezone-aware objects to represent datetimes in UTC: datetime.datetime.now(datetime.UTC)."
)


def install(module: Any) -> None:
    # Python's own `now` doesn't go through a subclass's `fromtimestamp` either.
    from_timestamp = vars(module.datetime)["fromtimestamp"]

    def now(cls: Any, tz: Any = None) -> Any:
        return from_timestamp.__get__(None, cls)(read_wall_clock() / 10**9, tz)

    def utcnow(cls: Any) -> Any:
        if sys.version_info >= (3, 12):
            import warnings

            warnings.warn(_UTCNOW_WARNING, DeprecationWarning, stacklevel=2)
        moment = module.datetime.fromtimestamp(read_wall_clock() / 10**9, module.timezone.utc)
        return cls(*moment.timetuple()[:6], moment.microsecond)

    def today(cls: Any) -> Any:
        return cls.fromtimestamp(read_wall_clock() / 10**9)

    _set_class_method(module.datetime, now)
    _set_class_method(module.datetime, utcnow)
    _set_class_method(module.date, today)


def _set_class_method(owner: type, method: Callable[..., Any]) -> None:
    original = getattr(owner, method.__name__)
    method.__qualname__, method.__doc__, method.__module__ = original.__qualname__, original.__doc__, "datetime"
    method.__annotations__ = {}
    # The interpreter's caches point at the original without owning it, so it has to stay alive.
    method.__dict__["_original"] = vars(owner)[method.__name__]
    # A built-in type refuses setattr, but its read-only view refers to the real dictionary.
    gc.get_referents(vars(owner))[0][method.__name__] = classmethod(method)
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
