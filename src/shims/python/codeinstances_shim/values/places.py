"""A line of the user's code. Only digests of it are logged, since source can hold a key."""

from __future__ import annotations

import os

from .digest import digest
from .source_files import shown_path, stripped_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

_WORD_DIGEST_BYTES = 2


class Place:
    def __init__(self, frame: FrameType) -> None:
        self.code = frame.f_code
        self.line = frame.f_lineno or 0
        self.file = digest(os.path.basename(self.code.co_filename), size=4)
        self.function = digest(function_name(frame), size=4)
        self.source = self.source_at(self.line)
        self.text = digest(self.source or self.line)
        self.description = [self.file, self.function, self.text, " ".join(sorted(words_of(self.source)))]

    def file_lines(self) -> list[str]:
        return stripped_lines(self.code.co_filename)

    def source_at(self, line: int) -> str:
        lines = self.file_lines()
        return lines[line - 1] if 0 < line <= len(lines) else ""

    def where(self) -> str:
        return f"{shown_path(self.code.co_filename)}:{self.line}"


def function_name(frame: FrameType) -> str:
    return getattr(frame.f_code, "co_qualname", frame.f_code.co_name)


def words_of(source: str) -> set[str]:
    """Enough to tell how alike two lines are."""
    words = "".join(letter if letter.isalnum() else " " for letter in source).split()
    return {digest(word, size=_WORD_DIGEST_BYTES) for word in words}
