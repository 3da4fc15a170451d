"""The values that one site read in one lane of the recorded run."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class RecordedStream:
    def __init__(self, line: dict[str, Any]) -> None:
        self.id: str = line["stream"]
        self.places: list[list[str]] = line["places"]
        self.values: list[Any] = []
        self.is_taken = False
