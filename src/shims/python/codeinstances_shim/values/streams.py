"""The values of one site in one lane."""

from __future__ import annotations

from .. import settings
from ..json_text import format_json
from . import log
from .batches import format_batch
from .digest import digest
from .notes import note_read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .processes import Process
    from .sites import Site
    from .timelines import Timeline

# A replay writes nothing, and a list for each of its streams would keep the garbage collector busy.
_NEVER_WRITTEN: list[int | str] = []


class Stream:
    # A program may have a hundred thousand tasks, each with a few streams.
    __slots__ = (
        "_batch_ends",
        "_lane_id",
        "_process",
        "_recorded",
        "_site",
        "count",
        "edited",
        "generator",
        "id",
        "owner",
        "unwritten",
    )

    def __init__(self, process: Process, lane_id: str, site: Site, edited_lane_start: Site | None) -> None:
        recorded, is_approximate = process.open().take(lane_id, site)
        self.id = recorded.id if recorded else digest(lane_id, site.key)
        self.count = 0
        self.unwritten: list[int | str] = _NEVER_WRITTEN if settings.mode == "replay" else []
        # The generator that a stream of random numbers has seeded.
        self.generator: Any = None
        # The edited line, here or where the lane began, that makes the match approximate.
        self.edited = site if is_approximate else edited_lane_start
        self._site = site
        self._batch_ends = 0
        self._process = process
        self.owner = process.owner
        self._recorded: Sequence[Any] = recorded.values if recorded else ()
        # None once the log has been told whose stream this is.
        self._lane_id: str | None = lane_id

    def keep(self, real: str) -> str:
        value: str = self._next() or real
        if settings.mode != "replay":
            self.unwritten.append(value)
            log.schedule(self)
        return value

    def read_clock(self, timeline: Timeline, grain: int) -> int:
        """`grain` is the finest step in nanoseconds that the caller can tell. Less detail makes a smaller file."""
        if settings.mode == "record":
            self.count += 1
            value = timeline.real() // grain * grain
        elif value := self._next():
            timeline.reach(value)
        elif settings.mode == "fork" and self._site.kind == "clock":
            value = timeline.real() // grain * grain
        else:
            value = -(-timeline.go_on() // grain) * grain
        if settings.mode != "replay":
            unwritten = self.unwritten
            unwritten.append(value)
            if len(unwritten) == 1 or value > self._batch_ends:
                self._batch_ends = value + log.LONGEST_WAIT_NS
                log.schedule(self)
        return value

    def name_child(self) -> str:
        """For the next lane or process that starts here."""
        self.count += 1
        if settings.mode != "replay" and self._lane_id is not None:
            log.write_text(f"{self._start_of_line()}}}\n", self.owner)
        return digest(self._process.id, self.id, self.count)

    def take_line(self) -> str:
        values = self.unwritten[:]
        del self.unwritten[: len(values)]
        return f"{self._start_of_line()},{format_batch(values)}}}\n" if values else ""

    def _start_of_line(self) -> str:
        """A stream's first line names its lane and site. A site is described once: later streams are `like` that."""
        start = f'{{"process":"{self._process.id}","stream":"{self.id}"'
        lane_id, self._lane_id = self._lane_id, None
        if lane_id is None:
            return start
        site = self._site
        # A request's file may hold only some of its worker's lines.
        first = self.id if self.owner else self._process.first_streams.setdefault(site, self.id)
        if first != self.id:
            return f'{start},"lane":{format_json(lane_id)},"like":"{first}"'
        places = [place.description for place in site.places]
        heading = {"lane": lane_id, "site": site.key, "kind": site.kind, "library": site.library, "places": places}
        return f"{start},{format_json(heading)[1:-1]}"

    def _next(self) -> Any:
        index = self.count
        self.count += 1
        if index >= len(self._recorded):
            if index == len(self._recorded):
                note_read("unrecorded", self._site.kind, self._site)
            return None
        if index == 0 and self.edited and not self._site.is_quiet:
            note_read("approximate", self._site.kind, self.edited)
        return self._recorded[index]
