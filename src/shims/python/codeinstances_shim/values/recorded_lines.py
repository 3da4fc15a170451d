"""Reads the files in which the recorder has laid out the recorded log."""

from __future__ import annotations

from .. import settings
from ..json_text import parse_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def read_recorded(name: str) -> list[dict[str, Any]]:
    return list(recorded_lines(name))


def recorded_lines(name: str) -> Iterator[dict[str, Any]]:
    """One at a time, since a process may have hundreds of thousands."""
    if "recorded" not in settings.values:
        return
    try:
        with open(f"{settings.values['recorded']}/{name}.jsonl", "rb") as file:
            yield from (parse_json(line) for line in file if not line.isspace())
    except FileNotFoundError:
        return
