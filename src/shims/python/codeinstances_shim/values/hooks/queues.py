"""Follows the items of `queue`'s and `asyncio`'s queues."""

from __future__ import annotations

from sys import _getframe

from ...replace import replace
from ..first_release import IS_FIRST_RELEASE
from ..jobs import guarded, note_get, note_put

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(module: Any) -> None:
    if IS_FIRST_RELEASE:
        return
    for queue_class in (module.Queue, module.LifoQueue, module.PriorityQueue):
        _follow_storage(queue_class, "queue" if module.__name__ == "queue" else "_queue")


def _follow_storage(queue_class: Any, storage: str) -> None:
    """These two methods run under the queue's lock, and only for an item that really goes in or out."""
    native_put, native_get = queue_class._put, queue_class._get

    def put(self: object, item: object, *args: Any, **kwargs: Any) -> None:
        was_empty = not getattr(self, storage, True)
        native_put(self, item, *args, **kwargs)
        guarded(note_put, self, item, _getframe().f_back, was_empty)

    def get(self: object, *args: Any, **kwargs: Any) -> Any:
        item = native_get(self, *args, **kwargs)
        guarded(note_get, self, item)
        return item

    replace(queue_class, "_put", put)
    replace(queue_class, "_get", get)
