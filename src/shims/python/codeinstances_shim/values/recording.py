"""What one process logged in the recorded run."""

from __future__ import annotations

from .batches import decode_batch
from .recorded_stream import RecordedStream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .sites import Site


class Recording:
    def __init__(self, lines: list[dict[str, Any]]) -> None:
        self.clocks: dict[str, int] = lines[0].get("clocks", {}) if lines else {}
        self._by_key: dict[tuple[str, str], RecordedStream] = {}
        self._by_caller: dict[tuple[str, str, str], list[RecordedStream]] = {}
        by_id: dict[str, RecordedStream] = {}
        for line in lines:
            if "site" in line and line["stream"] not in by_id:
                stream = by_id[line["stream"]] = self._by_key[line["lane"], line["site"]] = RecordedStream(line)
                self._by_caller.setdefault((line["lane"], line["kind"], line["library"]), []).append(stream)
            if "values" in line and line["stream"] in by_id:
                by_id[line["stream"]].values += decode_batch(line)
        self.borrowed = _borrowed_lanes([line for line in lines if "job" in line])

    def take(self, lane: str, site: Site) -> tuple[RecordedStream | None, bool]:
        """The site's stream, and whether the match is only approximate."""
        stream = exact = self._by_key.get((lane, site.key))
        others = self._by_caller.get((lane, site.kind, site.library))
        if exact is None and others and not site.is_quiet:
            # Imported late because it loads `dis`, which a program that was not edited never needs.
            from .edits import stream_before_edit

            stream = stream_before_edit(site, others)
        if stream is not None:
            stream.is_taken = True
        return stream, stream is not exact


def _borrowed_lanes(lines: list[dict[str, Any]]) -> dict[tuple[str, int], str]:
    """By taker and turn, the lanes of items from queues that only lent them out. See jobs.py."""
    repaid = {line["job"] for line in lines if line["repaid"]}
    taken = [line for line in lines if "queue" in line]
    work_queues = {line["queue"] for line in taken if line["job"] not in repaid}
    return {(line["taker"], line["turn"]): line["job"] for line in taken if line["queue"] not in work_queues}
