"""An item on its way through a `multiprocessing` queue. Unpickling it gives the item itself.

The receiver may have started after the run ended, and so without the shim. That is why this imports none of it.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Given the queue and the item's name.
listeners: list[Callable[[object, str], None]] = []


class NamedItem:
    def __init__(self, name: str, item: object) -> None:
        self._name = name
        self.item = item

    def __reduce__(self) -> tuple[object, ...]:
        return arrive, (self._name, self.item)


def arrive(name: str, item: object) -> object:
    # The unpickler is native, so the frame below is the queue's `get`.
    caller = sys._getframe().f_back
    if caller and caller.f_code.co_name == "get":
        for listener in listeners:
            listener(caller.f_locals.get("self"), name)
    return item
