"""Recordings of the first release, which keyed values without the jobs of queues and without a list of source files.

Their replays and forks must arrive at the same keys, so they go without both.
"""

from __future__ import annotations

import os

from .. import settings
from . import log
from .claims import claim
from .recorded_lines import read_recorded
from .source_files import read_source

# The list of source files is logged under this id, as if it were a process. Every later recording has it.
SOURCES = "pythonsources"

_recorded = settings.values.get("recorded")
IS_FIRST_RELEASE = _recorded is not None and not os.access(f"{_recorded}/{SOURCES}.jsonl", os.F_OK)

_logs: list[bytes] = []
_is_marked = False


def mark_as_later_release() -> None:
    global _is_marked
    if not IS_FIRST_RELEASE and not _is_marked and claim(SOURCES):
        log.write({"process": SOURCES})
    _is_marked = True


def had_as_library(package: str, file: str) -> bool:
    """The only trace of it is in the keys of the values that the package read. `file` is a digest of a base name."""
    if not _logs:
        processes = [line["process"] for line in read_recorded("index") if line.get("language") == "python"]
        _logs.extend(read_source(f"{_recorded}/{process}.jsonl") for process in processes)
    if any(f'["{file}",'.encode() in text for text in _logs):
        return False
    readers = (rest.partition(b'"')[0] for text in _logs for rest in text.split(f'"library":"{package}.'.encode())[1:])
    # The generated `__init__` of the user's own dataclass counts as a library too.
    return any(not reader.endswith(b"__init__") for reader in readers)
