"""Finds the instances that no test has any longer."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import pytest

from .discovery import files_with_instances, is_marked, name_of
from .recorder import Recorder, RecorderError
from .summary import UNUSED


class UnusedFiles:
    """Only a file whose every test was collected is judged, whether or not those were then selected."""

    def __init__(self, start_recorder: Callable[[], Recorder]) -> None:
        self._start_recorder = start_recorder
        self._items: list[pytest.Item] = []
        self._cut_short: set[str] = set()

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._items.append(item)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._cut_short.add(report.nodeid.partition("::")[0])

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        config = session.config
        if config.getoption("lf", False):
            return
        here = config.invocation_params.dir
        picked = {(here / argument.partition("::")[0]).resolve() for argument in config.args if "::" in argument}
        if picked and config.getoption("pyargs"):
            return
        names: dict[Path, list[str]] = {}
        for path in map(Path, files_with_instances(config, config.option)):
            if not path.exists():
                names[path] = []
        for item in self._items:
            if item.nodeid.partition("::")[0] not in self._cut_short:
                names.setdefault(item.path, []).extend([name_of(item)] if is_marked(item) else [])
        tests = [{"file": str(path), "names": its} for path, its in names.items() if path.resolve() not in picked]
        # The marked tests will say what is wrong with the recorder.
        with suppress(RecorderError):
            config.stash[UNUSED] = self._start_recorder().ask("unused", tests=tests)["unused"] if tests else []
