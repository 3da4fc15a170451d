"""Reads the files in which the recorder has laid out the recorded log."""

from __future__ import annotations

from .. import settings
from ..json_text import parse_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def read_recorded(name: str) -> list[dict[str, Any]]:
    if "recorded" not in settings.values:
        return []
    try:
        with open(f"{settings.values['recorded']}/{name}.jsonl", "rb") as file:
            return [parse_json(line) for line in file if line.strip()]
    except FileNotFoundError:
        return []
