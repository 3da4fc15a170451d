"""What one process logged in the recorded run."""

from __future__ import annotations

from .batches import decode_batch
from .recorded_stream import RecordedStream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from .sites import Site


class Recording:
    def __init__(self, lines: Iterable[dict[str, Any]]) -> None:
        self.clocks: dict[str, int] = {}
        self.is_empty = True
        by_id: dict[str, RecordedStream] = {}
        jobs = []
        for line in lines:
            if self.is_empty:
                self.clocks, self.is_empty = line.get("clocks", {}), False
            stream = by_id.get(line.get("stream", ""))
            if stream is None and "lane" in line and "stream" in line:
                stream = by_id[line["stream"]] = RecordedStream(line)
            if stream and "values" in line:
                stream.add(decode_batch(line))
            if "job" in line:
                jobs.append(line)
        self._by_key: dict[str, RecordedStream] = {}
        for stream in by_id.values():
            # Two threads may have written their lines in the other order.
            if stream.like in by_id:
                stream.heading = by_id[stream.like].heading
            if stream.heading:
                self._by_key[f"{stream.lane} {stream.heading['site']}"] = stream
        self._by_caller: dict[tuple[str, str, str], list[RecordedStream]] | None = None
        self.borrowed = _borrowed_lanes(jobs)

    def take(self, lane: str, site: Site) -> tuple[RecordedStream | None, bool]:
        """The site's stream, and whether the match is only approximate."""
        if not self._by_key:
            return None, False
        stream = exact = self._by_key.get(f"{lane} {site.key}")
        others = None if exact else self._streams_of(lane, site)
        if others and not site.is_quiet:
            # Imported late because it loads `dis`, which a program that was not edited never needs.
            from .edits import stream_before_edit

            stream = stream_before_edit(site, others)
        if stream is not None:
            stream.is_taken = True
        return stream, stream is not exact

    def _streams_of(self, lane: str, site: Site) -> list[RecordedStream] | None:
        """Those of the same lane, kind and library. Only an edited program asks, so they are sorted out only then."""
        if self._by_caller is None:
            by_caller: dict[tuple[str, str, str], list[RecordedStream]] = {}
            for stream in self._by_key.values():
                by_caller.setdefault((stream.lane, stream.heading["kind"], stream.heading["library"]), []).append(
                    stream
                )
            self._by_caller = by_caller
        return self._by_caller.get((lane, site.kind, site.library))


def _borrowed_lanes(lines: list[dict[str, Any]]) -> dict[tuple[str, int], str]:
    """By taker and turn, the lanes of items from queues that only lent them out. See jobs.py."""
    repaid = {line["job"] for line in lines if line["repaid"]}
    taken = [line for line in lines if "queue" in line]
    work_queues = {line["queue"] for line in taken if line["job"] not in repaid}
    return {(line["taker"], line["turn"]): line["job"] for line in taken if line["queue"] not in work_queues}
