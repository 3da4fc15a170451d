"""Decides whether a file outside the standard library is the user's own or a library's.

Keys are made from the user's own lines, so a replay must decide as its recording did, wherever the file lies now. The
recording therefore logs each decision, with the file's package and a digest of its text.
"""

from __future__ import annotations

import os

from .. import settings
from . import log
from .claims import claim, is_claimed
from .digest import digest
from .first_release import IS_FIRST_RELEASE, SOURCES, had_as_library
from .recorded_lines import read_recorded
from .source_files import read_source, shown_path
from .started_package import installed_package, is_the_program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_recorded_files: list[dict[str, Any]] | None = None


def is_own_file(path: str, module_globals: dict[str, Any]) -> bool:
    installed = installed_package(path)
    package = installed or _package_in_checkout(path, module_globals)
    name = digest(os.path.basename(path), size=4)
    if IS_FIRST_RELEASE:
        return not installed and not had_as_library(package, name)
    text = digest(read_source(path).replace(b"\r\n", b"\n").decode("latin-1"))
    file = {"package": package, "file": name, "text": text}
    is_own = _as_recorded(file, path, bool(installed))
    if is_own is None:
        is_own = not installed or _is_own_package(package)
    if settings.mode != "replay" and claim(digest(*file.values(), is_own)):
        log.write({"process": SOURCES, **file, "own": int(is_own)})
    return is_own


def forget_recorded_files() -> None:
    global _recorded_files
    _recorded_files = None


def _is_own_package(package: str) -> bool:
    """The program's children have other commands, and go by what it found."""
    name = digest("own package", package)
    if is_the_program(package):
        claim(name)
        return True
    return is_claimed(name)


def _as_recorded(file: dict[str, str], path: str, is_installed: bool) -> bool | None:
    """None if the recording didn't meet the file's package, or had it both ways."""
    global _recorded_files
    if _recorded_files is None:
        _recorded_files = [line for line in read_recorded(SOURCES) if "own" in line]
    relatives = [old for old in _recorded_files if old["package"] == file["package"]]
    copies = [old for old in _recorded_files if (old["file"], old["text"]) == (file["file"], file["text"])]
    decisions = {bool(old["own"]) for old in [old for old in copies if old in relatives] or relatives or copies}
    if len(decisions) != 1:
        return None
    is_own = decisions.pop()
    if not (is_own or is_installed or copies) and any(old["file"] == file["file"] for old in relatives):
        log.write({"note": "edited-library", "where": shown_path(path)})
    return is_own


def _package_in_checkout(path: str, module_globals: dict[str, Any]) -> str:
    name = getattr(module_globals.get("__spec__"), "name", None)
    if isinstance(name, str) and module_globals.get("__file__") == path:
        return name.partition(".")[0]
    top = path
    while top != (folder := os.path.dirname(top)) and os.access(os.path.join(folder, "__init__.py"), os.F_OK):
        top = folder
    return os.path.basename(top).removesuffix(".py")
