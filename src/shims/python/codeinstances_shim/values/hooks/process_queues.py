"""Has each item of a `multiprocessing` queue take its name along to the process that gets it."""

from __future__ import annotations

from sys import _getframe

from ...replace import replace
from ..first_release import IS_FIRST_RELEASE
from ..jobs import Ticket, guarded, ledger_of, naming_stream, take
from ..named_item import NamedItem, listeners
from ..notes import note_read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..streams import Stream


def install(module: Any) -> None:
    if IS_FIRST_RELEASE:
        return
    for queue_class in (module.Queue, module.JoinableQueue, module.SimpleQueue):
        _name_items(queue_class)
    _report_plain_items(module.Queue)
    listeners.append(lambda queue, name: guarded(lambda: take(ledger_of(queue), Ticket(name))))


def _report_plain_items(queue_class: Any) -> None:
    """A subclass can ask to be told of an item that couldn't be pickled."""
    native = queue_class._feed

    def feed(*args: Any) -> Any:
        *others, on_error, semaphore = args

        def report(error: Exception, item: object) -> Any:
            return on_error(error, item.item if type(item) is NamedItem else item)

        return native(*others, report, semaphore)

    replace(queue_class, "_feed", feed)
    queue_class._feed = staticmethod(feed)


def _name_items(queue_class: Any) -> None:
    native = queue_class.put

    def put(self: object, obj: object, *args: Any, **kwargs: Any) -> Any:
        caller = _getframe().f_back
        if caller and caller.f_code.co_name == "put_nowait" and caller.f_globals is native.__globals__:
            caller = caller.f_back
        found: list[Stream | None] = []
        guarded(lambda: found.append(naming_stream(self, obj, caller)))
        stream = found[0] if found else None
        if stream is None:
            return native(self, obj, *args, **kwargs)
        if stream.edited:
            note_read("approximate", "job", stream.edited)
        try:
            return native(self, NamedItem(stream.name_child(), obj), *args, **kwargs)
        except BaseException:
            # How often a queue is full differs from run to run, so a failed try must not use up a name.
            stream.count -= 1
            raise

    replace(queue_class, "put", put)
