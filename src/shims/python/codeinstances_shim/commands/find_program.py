"""Looks for a program as the system will, to tell beforehand whether it can be started."""

from __future__ import annotations

import errno
import os
import re
import stat

# Linux reads no more than this of a script's first line.
_HEAD_BYTES = 256


def find_program(program: str, folders: list[str], cwd: str) -> tuple[str | None, str]:
    """Gives its file, and a fault that is empty or as "Keeping commands" in docs/shim-protocol.md has it."""
    if fault := _fault_of(f"{cwd}/.", is_folder=True):
        return None, f"{fault} cwd"
    is_named = "/" in program
    fault = "ENOENT"
    for folder in [""] if is_named else folders:
        path = os.path.join(cwd, folder, program)
        found = _fault_of(path) or _format_fault(path, cwd)
        if not found:
            return path, ""
        if is_named or (fault == "ENOENT" and found != "ENOTDIR"):
            fault = found
    return None, fault


def _fault_of(path: str, is_folder: bool = False) -> str:
    try:
        found = os.stat(path)
    except OSError as error:
        return errno.errorcode.get(error.errno or 0, "EACCES")
    return "" if stat.S_ISDIR(found.st_mode) == is_folder and os.access(path, os.X_OK) else "EACCES"


def _format_fault(path: str, cwd: str) -> str:
    try:
        with open(path, "rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError:
        # A program may be run without being readable.
        return ""
    if interpreter := re.match(rb"#![ \t]*([^ \t\n\0]+)", head):
        return _fault_of(os.path.join(cwd, os.fsdecode(interpreter[1])))
    # Python doesn't hand a script with no first line to the shell, as the C library does.
    return "" if b"\0" in head else "ENOEXEC"
