"""Finds the loop of the user's that a call is made in, and tells later whether the program is still in it."""

from __future__ import annotations

import sys
from _thread import get_ident
from io import BytesIO

from .frames import LIBRARY, USER, owner_of
from .source_files import read_source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

# inspect.CO_GENERATOR and CO_ASYNC_GENERATOR.
_GENERATOR_FLAGS = 0x20 | 0x200

# For each file: by line, the first and last line of the nearest loop around it in its function.
_loops: dict[str, dict[int, list[int] | None]] = {}


class RunningLoop:
    def __init__(self, frame: FrameType, lines: list[int]) -> None:
        # Holding the frame itself would keep the program's objects alive.
        self._frame_id = id(frame)
        self._code = frame.f_code
        self._first, self._last = lines
        self._thread = get_ident()
        # Equal for calls that one line makes in different rounds.
        self.call = (self._frame_id, frame.f_lineno)

    def is_still_running(self) -> bool:
        if get_ident() != self._thread:
            # The loop has lent its lane to another thread, as anyio does, and is waiting for that.
            return True
        frame: FrameType | None = sys._getframe()
        while frame is not None:
            if frame.f_code is self._code and id(frame) == self._frame_id:
                return self._first <= (frame.f_lineno or self._first) <= self._last
            frame = frame.f_back
        return False


def nearest_loop() -> RunningLoop | None:
    frame: FrameType | None = sys._getframe()
    while frame is not None and (owner := owner_of(frame)) in (USER, LIBRARY):
        # A generator hands what it gets to the loop that drives it.
        if owner == USER and not frame.f_code.co_flags & _GENERATOR_FLAGS:
            path = frame.f_code.co_filename
            if path not in _loops:
                _loops[path] = _loops_by_line(read_source(path))
            if lines := _loops[path].get(frame.f_lineno):
                return RunningLoop(frame, lines)
        frame = frame.f_back
    return None


def _loops_by_line(source: bytes) -> dict[int, list[int] | None]:
    """Parsing would tell this too, but it would print the file's syntax warnings a second time."""
    import tokenize

    found: dict[int, list[int] | None] = {}
    # The nearest loop of each open block, and that of the block which the last statement would open.
    blocks: list[list[int] | None] = [None]
    next_block = None
    words: list[tokenize.TokenInfo] = []
    try:
        for token in tokenize.tokenize(BytesIO(source).readline):
            if token.type == tokenize.INDENT:
                blocks.append(next_block)
            elif token.type == tokenize.DEDENT:
                blocks.pop()
            elif token.type == tokenize.NAME and token.string != "async":
                words.append(token)
            elif token.type == tokenize.NEWLINE and words:
                lines = [words[0].start[0], token.end[0]]
                for loop in filter(None, blocks):
                    loop[1] = lines[1]
                own, next_block = _loops_of_statement([word.string for word in words], lines, blocks[-1])
                found.update(dict.fromkeys(range(lines[0], lines[1] + 1), own))
                words = []
    except (SyntaxError, ValueError, tokenize.TokenError):
        # The file has changed since it was loaded.
        return {}
    return found


def _loops_of_statement(
    words: list[str], lines: list[int], around: list[int] | None
) -> tuple[list[int] | None, list[int] | None]:
    """The nearest loop of the statement itself, and that of the block under it."""
    if words[0] in ("for", "while"):
        return lines, lines
    below = None if words[0] in ("def", "class") else around
    if "for" in words:
        return lines, below
    # What is returned belongs to the caller's loop.
    return None if "return" in words else around, below
