"""A line of the user's code. Only digests of it are logged, since source can hold a key."""

from __future__ import annotations

import os
import sys

from .digest import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

_WORD_DIGEST_BYTES = 2
_sources: dict[str, list[str]] = {}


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
        path = self.code.co_filename
        if path not in _sources:
            _sources[path] = [line.strip().decode(errors="replace") for line in _read(path).splitlines()]
        return _sources[path]

    def source_at(self, line: int) -> str:
        lines = self.file_lines()
        return lines[line - 1] if 0 < line <= len(lines) else ""

    def where(self) -> str:
        path = self.code.co_filename
        try:
            return f"{path.removeprefix(os.getcwd() + os.sep)}:{self.line}"
        except OSError:
            return f"{path}:{self.line}"


def function_name(frame: FrameType) -> str:
    return getattr(frame.f_code, "co_qualname", frame.f_code.co_name)


def words_of(source: str) -> set[str]:
    """Enough to tell how alike two lines are."""
    words = "".join(letter if letter.isalnum() else " " for letter in source).split()
    return {digest(word, size=_WORD_DIGEST_BYTES) for word in words}


def _read(path: str) -> bytes:
    if path == "<string>":
        arguments: list[str] = getattr(sys, "orig_argv", [])
        return os.fsencode(arguments[arguments.index("-c") + 1]) if "-c" in arguments[:-1] else b""
    try:
        with open(path, "rb") as file:
            return file.read().removeprefix(b"\xef\xbb\xbf")
    except OSError:
        return b""
