"""Finds the values of a read whose line, or calling line, was edited or moved to another function."""

from __future__ import annotations

from dis import findlinestarts

from .digest import digest
from .places import Place, words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .recorded_stream import RecordedStream
    from .sites import Site

_LEAST_LIKENESS = 0.3
_TOP_LEVEL = digest("<module>", size=4)


def stream_before_edit(site: Site, streams: list[RecordedStream]) -> RecordedStream | None:
    """Only a stream that no line of today's code can ask for exactly, and only if there is one alone."""
    first, *callers = site.places
    known = {place[2] for stream in streams for place in stream.places}
    close, moved = [], []
    for stream in streams:
        if stream.is_taken or not stream.places:
            continue
        old, *old_callers = stream.places
        has_moved = _has_moved(old, first)
        if not has_moved and not (old[1] == first.function and _follows(old, first, known, site.is_users)):
            continue
        if len(old_callers) == len(callers) and all(_follows(*pair, known) for pair in zip(old_callers, callers)):
            close.append(stream)
        elif has_moved or (old[2] == first.text and _is_started_otherwise(old_callers, callers)):
            moved.append(stream)
    found = close or moved
    return found[0] if len(found) == 1 else None


def _is_started_otherwise(old_callers: list[list[str]], callers: list[Place]) -> bool:
    """Whether only the script that calls `main` differs, as between `python -m agent` and an installed command."""
    both = [*old_callers, *(place.description for place in callers)]
    return len({file for file, *_ in both}) == len(both) and all(function == _TOP_LEVEL for _, function, *_ in both)


def _has_moved(old: list[str], place: Place) -> bool:
    file, function, text, _ = old
    is_elsewhere = (file, text) == (place.file, place.text) and function != place.function
    return is_elsewhere and place.file_lines().count(place.source) == 1


def _follows(old: list[str], place: Place, known: set[str], is_keyed_by_function: bool = False) -> bool:
    """Whether the line is the old one, or of all new lines in its function the most like an old one that is gone."""
    file, function, text, words = old
    if text == place.text:
        return True
    if (file, function) != (place.file, place.function):
        return False
    lines = {place.source_at(line) for _, line in findlinestarts(place.code) if line}
    if text in map(digest, lines if is_keyed_by_function else place.file_lines()):
        return False
    old_words = set(words.split())
    likeness = {line: _likeness(old_words, words_of(line)) for line in lines if digest(line) not in known}
    own = likeness.pop(place.source, 0)
    return own >= _LEAST_LIKENESS and own > max(likeness.values(), default=0)


def _likeness(some: set[str], others: set[str]) -> float:
    return len(some & others) / (len(some | others) or 1)
