"""The values that one site read in one lane of the recorded run."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NO_HEADING: dict[str, Any] = {}


class RecordedStream:
    __slots__ = ("heading", "id", "is_taken", "lane", "like", "values")

    def __init__(self, line: dict[str, Any]) -> None:
        self.id: str = line["stream"]
        self.lane: str = line["lane"]
        # The stream whose first line describes the site, if this one's doesn't.
        self.like: str = line.get("like", "")
        self.heading = line if "site" in line else _NO_HEADING
        self.values: tuple[Any, ...] | list[Any] = ()
        self.is_taken = False

    def add(self, batch: list[Any]) -> None:
        """Most streams have one batch. The garbage collector leaves a tuple of values alone, but visits every list."""
        if isinstance(self.values, list):
            self.values += batch
        else:
            self.values = [*self.values, *batch] if self.values else tuple(batch)

    @property
    def places(self) -> list[list[str]]:
        places: list[list[str]] = self.heading["places"]
        return places
