"""The time that a read with no recorded value gets."""

from __future__ import annotations

import time

from .. import settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Timeline:
    """Goes on at the real pace from the latest recorded reading, in nanoseconds."""

    def __init__(self, real: Callable[[], int], offset: int = 0) -> None:
        self.real = real
        # True while the program has faked Python's own functions for this clock, which are then the ones to answer.
        self.is_faked: object = False
        self.restart(offset)

    def restart(self, offset: int) -> None:
        self._offset = offset
        self._latest_recorded = 0
        self._latest_made_up = 0

    def reach(self, recorded: int) -> None:
        if recorded > self._latest_recorded:
            self._latest_recorded = recorded
            self._offset = recorded - self.real()

    def peek(self) -> int:
        return self.real() + self._offset

    def go_on(self) -> int:
        real = self.real()
        now = self._latest_made_up = max(real + self._offset, self._latest_recorded, self._latest_made_up)
        self._offset = now - real
        return now


def _wall_clock_offset() -> int:
    since_recording_ms = settings.values["launchedAt"] - settings.values["startedAt"]
    return 0 if settings.mode == "record" else -int(since_recording_ms) * 1_000_000


def restart_timelines() -> None:
    for timeline in TIMELINES.values():
        timeline.restart(_wall_clock_offset() if timeline is WALL_CLOCK else 0)


WALL_CLOCK = Timeline(time.time_ns, _wall_clock_offset())
TIMELINES = {
    "clock": WALL_CLOCK,
    "duration:monotonic": Timeline(time.monotonic_ns),
    "duration:perf_counter": Timeline(time.perf_counter_ns),
}
