"""Writes to the journal, in which the recorder reads what each request or job does."""

from __future__ import annotations

import os
from _thread import RLock
from binascii import b2a_base64
from itertools import count
from os import urandom

from .. import settings
from ..check_in import warn
from ..json_text import format_json
from ..unmocked import append_to

SCOPE_VARIABLE = "CODEINSTANCES_SCOPE"
_MOST_WAITING = 64

# Set in a command that a request or job started. All that it does is then that scope's.
inherited = os.environ.get(SCOPE_VARIABLE, "")

_lock = RLock()
_waiting: list[str] = []
_prefix = urandom(6).hex()
_numbers = count(1)
_process = ""
_failure: str | None = None


def new_id() -> str:
    return f"{_prefix}x{next(_numbers)}"


def process_id() -> str:
    """Stands for all that this process does outside any scope."""
    return inherited or _process or begin_process(is_worker=False)


def begin_process(is_worker: bool) -> str:
    global _process
    _process = new_id()
    write(_process, "process", {"worker": is_worker})
    return _process


def write(owner: str, kind: str, facts: dict[str, object] | None = None) -> None:
    _waiting.append(f"{owner} {kind} {format_json(facts or {})}\n")
    flush()


def write_bytes(owner: str, kind: str, data: bytes) -> None:
    if data:
        _waiting.append(f"{owner} {kind} {b2a_base64(data).decode()}")
        flush()


def add_values(owner: str, lines: str) -> None:
    """Lines of the values log. They wait for the next other line, or the next call."""
    _waiting.extend(f"{owner} values {line}\n" for line in lines.splitlines())
    if len(_waiting) > _MOST_WAITING:
        flush()


def flush() -> None:
    global _failure
    with _lock:
        # Another thread may add a line meanwhile, and a signal handler may flush in between.
        lines = []
        while _waiting:
            lines.append(_waiting.pop(0))
        if not lines:
            return
        try:
            # Opened each time, since the recorder puts a new file in its place now and then.
            append_to(settings.scopes["journal"], "".join(lines).encode())
        except OSError as error:
            # Either the run is over, or descriptors have run out, and then a warning can't be written yet either.
            _failure = error.strerror
            return
        if _failure:
            warn(f"some requests or jobs are incomplete, or may hold each other's calls: {_failure}")
            _failure = None


def forget_parent() -> None:
    global _lock, _prefix, _process
    _lock, _prefix, _process = RLock(), urandom(6).hex(), ""
    _waiting.clear()
