"""Reads a shell's script, to see which commands it runs."""

from __future__ import annotations

import os
import re

# A larger file is more likely a program with a script at its head, such as an installer.
_MOST_BYTES = 256 * 1024


def read_script(path: str) -> str | None:
    """None for any other file, and where there is none."""
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > _MOST_BYTES:
            return None
        with open(path, "rb") as file:
            text: str = file.read().decode(errors="replace")
    except (OSError, ValueError):
        return None
    is_of_other_language = text.startswith("#!") and not re.match(r"#![^\n]*[/ ][abdkmz]*sh\b", text)
    return None if "\0" in text or is_of_other_language else text
