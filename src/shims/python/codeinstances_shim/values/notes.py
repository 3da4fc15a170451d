"""Tells the report what didn't come back exactly."""

from __future__ import annotations

import os
import sys

from .. import settings
from ..check_in import warn
from . import log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .sites import Site

_noted: set[tuple[object, ...]] = set()


def note_read(note: str, kind: str, site: Site) -> None:
    if settings.mode == "record" or site.is_quiet or (note == "unrecorded" and settings.mode == "fork"):
        return
    place = site.places[0]
    if _is_new(note, place.code.co_filename, place.line):
        log.write({"note": note, "kind": kind.partition(":")[0], "where": place.where(), "source": place.source})


def note_other_process() -> None:
    script = os.path.basename(sys.argv[0]) if sys.argv else "python"
    log.write({"note": "approximate", "kind": "process", "where": script, "source": ""})


def note_entropy() -> None:
    if _is_new("entropy"):
        log.write({"note": "entropy"})


def warn_of_failure(error: Exception) -> None:
    if _is_new("failure", type(error)):
        warn(f"Python's shim let a clock or random value through unkept: {error!r}")


def forget_notes() -> None:
    _noted.clear()


def _is_new(*subject: object) -> bool:
    is_new = subject not in _noted
    _noted.add(subject)
    return is_new
