"""The values that one site read in one lane of the recorded run."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class RecordedStream:
    __slots__ = ("heading", "id", "is_taken", "lane", "like", "values")

    def __init__(self, line: dict[str, Any]) -> None:
        self.id: str = line["stream"]
        self.lane: str = line["lane"]
        # The stream whose first line describes the site, if this one's doesn't.
        self.like: str = line.get("like", "")
        self.heading = line if "site" in line else {}
        self.values: list[Any] = []
        self.is_taken = False

    @property
    def places(self) -> list[list[str]]:
        places: list[list[str]] = self.heading["places"]
        return places
