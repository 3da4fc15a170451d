"""Follows the items of `queue.SimpleQueue`, which is native and has no lock that a hook could work under.

Its `put` may be called from `__del__` and from signal handlers, so the hooks take no lock of their own. Nor do they
make any object before the item is in: that could start a garbage collection, whose puts would then come first.
"""

from __future__ import annotations

from _thread import get_ident
from sys import _getframe
from time import sleep

from ...replace import set_member
from ..first_release import IS_FIRST_RELEASE
from ..jobs import guarded, note_get, note_put

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PAUSE_SECONDS = 0.0002
_MOST_PAUSES = 2500

# By the id of an item that is in its queue but has no name yet, the thread that is naming it.
_being_named: dict[int, int] = {}


def install(module: Any) -> None:
    if IS_FIRST_RELEASE:
        return
    queue_class = module.SimpleQueue
    native_put, native_get, native_get_nowait = queue_class.put, queue_class.get, queue_class.get_nowait

    def put(self: object, /, item: object, block: bool = True, timeout: float | None = None) -> None:
        _being_named[id(item)] = get_ident()
        try:
            native_put(self, item, block, timeout)
            guarded(note_put, self, item, _getframe().f_back)
        finally:
            _being_named.pop(id(item), None)

    def put_nowait(self: object, /, item: object) -> None:
        _being_named[id(item)] = get_ident()
        try:
            native_put(self, item)
            guarded(note_put, self, item, _getframe().f_back)
        finally:
            _being_named.pop(id(item), None)

    def get(self: object, /, block: bool = True, timeout: float | None = None) -> object:
        return _taken(self, native_get(self, block, timeout))

    def get_nowait(self: object, /) -> object:
        return _taken(self, native_get_nowait(self))

    for replacement in (put, put_nowait, get, get_nowait):
        native = vars(queue_class)[replacement.__name__]
        replacement.__qualname__, replacement.__doc__ = native.__qualname__, native.__doc__
        replacement.__module__ = queue_class.__module__
        # This also keeps the original alive, which the interpreter's caches point at without owning it.
        vars(replacement).update(__wrapped__=native)
        set_member(queue_class, replacement.__name__, replacement)


def _taken(queue: object, item: object) -> object:
    pauses, me = 0, get_ident()
    while item is not None and _being_named.get(id(item), me) != me and pauses < _MOST_PAUSES:
        pauses += 1
        sleep(_PAUSE_SECONDS)
    guarded(note_get, queue, item)
    return item
