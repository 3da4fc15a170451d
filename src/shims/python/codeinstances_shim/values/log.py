"""Writes to the run's log: at once, except in a hot loop, whose values wait at most until the next call."""

from __future__ import annotations

import os
import sys
from _thread import RLock
from time import monotonic_ns

from .. import settings
from ..json_text import format_json

if settings.scopes:
    from ..scopes import journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    class BufferedValues(Protocol):
        """What the log needs from a stream whose values wait to be written."""

        count: int
        owner: str
        unwritten: list[int | str]

        def take_line(self) -> str: ...


_HOT_AFTER_READS = 32
# A loop over thousands of tasks is hot too, though each of them reads only once or twice.
_HOT_AFTER_WRITES = 256
LONGEST_WAIT_NS = 50_000_000

_lock = RLock()
_waiting: dict[BufferedValues, None] = {}
_due = 0
# How many lines have been written since `_counted_from`.
_writes = 0
_counted_from = 0
_is_ending = False


def write(line: dict[str, Any], owner: str = "") -> None:
    """`owner` is that of the process which the line is about."""
    write_text(format_json(line) + "\n", owner)


def write_text(text: str, owner: str = "") -> None:
    if owner:
        return journal.add_values(owner, text)
    try:
        # Opened each time, since a program may close descriptors that it doesn't know.
        descriptor = os.open(settings.values["log"], os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            os.write(descriptor, text.encode())
        finally:
            os.close(descriptor)
    except OSError:
        # The run is over.
        return


def schedule(stream: BufferedValues) -> None:
    """For a stream that has a new unwritten value."""
    is_first = stream not in _waiting
    if is_first:
        _waiting[stream] = None
    is_hot = stream.count > _HOT_AFTER_READS or (_writes > _HOT_AFTER_WRITES and not stream.owner)
    if not is_hot or monotonic_ns() > _due or _is_ending:
        flush()
    elif is_first and (stream.count > _HOT_AFTER_READS or len(_waiting) == 1) and "uvloop" in sys.modules:
        _flush_before_native_sends()


def flush() -> None:
    global _due, _writes, _counted_from
    with _lock:
        lines = []
        for stream in list(_waiting):
            _waiting.pop(stream, None)
            if stream.owner:
                write_text(stream.take_line(), stream.owner)
                _due = monotonic_ns() + LONGEST_WAIT_NS
            else:
                lines.append(stream.take_line())
            if stream.unwritten:
                # Its own thread read on meanwhile.
                _waiting[stream] = None
        if any(lines):
            write_text("".join(lines))
            now = monotonic_ns()
            _due = now + LONGEST_WAIT_NS
            if now - _counted_from > LONGEST_WAIT_NS:
                _writes, _counted_from = 0, now
            _writes += len(lines)


def end() -> None:
    global _is_ending
    _is_ending = True
    flush()
    if settings.scopes:
        journal.flush()


def forget_parent() -> None:
    global _lock
    _lock = RLock()
    _waiting.clear()


def _flush_before_native_sends() -> None:
    events = sys.modules.get("asyncio.events")
    loop = events and events._get_running_loop()
    if loop:
        loop.call_soon(flush)
