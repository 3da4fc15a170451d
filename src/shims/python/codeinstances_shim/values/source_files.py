"""The text of the program's source files."""

from __future__ import annotations

import os
import sys

_lines: dict[str, list[str]] = {}


def stripped_lines(path: str) -> list[str]:
    if path not in _lines:
        _lines[path] = [line.strip().decode(errors="replace") for line in read_source(path).splitlines()]
    return _lines[path]


def read_source(path: str) -> bytes:
    """Empty if it can't be read."""
    if path == "<string>":
        arguments: list[str] = getattr(sys, "orig_argv", [])
        return os.fsencode(arguments[arguments.index("-c") + 1]) if "-c" in arguments[:-1] else b""
    try:
        with open(path, "rb") as file:
            return file.read().removeprefix(b"\xef\xbb\xbf")
    except (OSError, ValueError):
        return b""


def shown_path(path: str) -> str:
    try:
        return path.removeprefix(os.getcwd() + os.sep)
    except OSError:
        return path
