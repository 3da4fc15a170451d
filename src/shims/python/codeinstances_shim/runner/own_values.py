"""Gives each test clock and random values of its own, which don't depend on what ran before it."""

from __future__ import annotations

import sys
from contextlib import contextmanager

from .. import settings
from ..contacts import note_contact
from ..values import frames, lanes, log, sites
from ..values.digest import digest
from ..values.notes import forget_notes
from ..values.own_code import forget_recorded_files
from ..values.processes import ScopeProcess
from ..values.shared_generator import GENERATORS
from ..values.timelines import restart_timelines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from types import FrameType
    from typing import Any

# These outlive the test that happens to start them, and work for later ones: a thread pool's worker, and the tasks in
# which anyio runs tests and fixtures.
_SHARED_LANES = ("lane:_worker", "lane:TestRunner._run_tests_and_fixtures", "lane:TestRunner._call_in_runner_task")


class _Test(ScopeProcess):
    def __init__(self) -> None:
        super().__init__("scope", owner="")
        self.is_replayed = settings.mode == "replay"
        self.keeps_values = bool(settings.values)
        self.fixtures: dict[str, lanes.Lane] = {}


_test: _Test | None = None
_boundaries: dict[str, int] = {}
# The hooks need some settings between tests too, and in a test that keeps no values.
_spare_settings: dict[str, Any] = {}


def set_up(runner_files: Iterable[str]) -> None:
    global _boundaries, _spare_settings
    # How the runner was started, as by xdist or an editor, must not get into the keys of a test's values.
    _boundaries = dict.fromkeys(runner_files, frames.BOUNDARY)
    _spare_settings = settings.values
    sites.is_kept = _is_kept
    lanes.unkept_branch = _branch_between_tests


def begin() -> None:
    global _test
    test = _Test()
    settings.values = settings.values or _spare_settings
    # Each file must say for itself which sources are the user's own.
    frames.owners_by_file.clear()
    frames.owners_by_file.update(_boundaries)
    frames.never_for_user.clear()
    for forget in (forget_recorded_files, sites.forget_sites, forget_notes, restart_timelines):
        forget()
    for generator in GENERATORS:
        # An earlier test's seed would make this one's draws depend on the order of tests.
        generator.is_programs = False
    lanes.main = lanes.this_thread.lane = lanes.Lane(test)
    _test = test


def end() -> None:
    global _test
    if _test is None:
        return
    _test.is_over, _test = True, None
    log.flush()
    lanes.begin_process("")
    # pytest-asyncio copies a fixture's context variables to the main thread, from which later tasks would get them.
    lanes.this_task.set(None)
    settings.values = _spare_settings


@contextmanager
def fixture_lane(name: str) -> Iterator[None]:
    """A fixture that is set up in one order of tests and cached in another must not shift the values of the rest."""
    before = lanes.this_thread.lane
    if _test:
        lanes.this_thread.lane = _test.fixtures.setdefault(name, lanes.Lane(_test, digest("fixture", name)))
    try:
        yield
    finally:
        lanes.this_thread.lane = before


def is_left_from_replay() -> bool:
    """Whether a replayed test that is over started the running thread or task, or gave it its job."""
    return _left_by() is not None


def _left_by() -> _Test | None:
    events, task = sys.modules.get("asyncio.events"), lanes.this_task.get()
    # An event loop takes work from any test, whichever started its thread.
    lane = task if events and events._get_running_loop() else lanes.this_thread.lane or task
    process = lane and lane.process
    return process if isinstance(process, _Test) and process.is_over and process.is_replayed else None


def _branch_between_tests(kind: str) -> lanes.Lane | None:
    """What left-over work starts is left over too."""
    test = _left_by()
    return lanes.Lane(test) if test and kind not in _SHARED_LANES else None


def _is_kept(kind: str, caller: FrameType) -> bool:
    if kind.startswith("lane:"):
        return _test is not None and kind not in _SHARED_LANES
    if kind.startswith("process"):
        note_contact()
        return _test is not None
    if not kind.startswith("duration") and frames.is_for_user(caller):
        note_contact()
    return _test is not None and _test.keeps_values
