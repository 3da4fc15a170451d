"""What the marked tests of one pytest process share."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pytest
from _pytest.runner import pytest_make_collect_report

from .discovery import asked_paths
from .recorder import Recorder, RecorderError
from .running import MarkedTests
from .shim import Shim, load_shim
from .stray_calls import StrayCalls
from .unused import UnusedFiles


class Suite:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._recorder: Recorder | None = None
        self._shim: Shim | None = None
        self._failure: str | None = None
        self._strays = StrayCalls(config, self._start_recorder)
        self._tests = MarkedTests(config, self._connect, self._strays)
        config.pluginmanager.register(self._strays, "codeinstances-stray-calls")
        config.pluginmanager.register(self._tests, "codeinstances-tests")
        config.pluginmanager.register(UnusedFiles(self._start_recorder), "codeinstances-unused")
        config.add_cleanup(self._close)

    def prepare(self, is_early: bool) -> None:
        # Each marked test will say what went wrong, and the others don't need the recorder.
        with suppress(RecorderError):
            self._connect(is_early)

    def retry_conftests(self, outcome: Any) -> None:
        """`outcome` is pluggy's, of the hook that imports the first conftest.py files."""
        config = self._config
        paths = asked_paths(config, config.known_args_namespace)
        with self._placeholders(paths, config.known_args_namespace.instance_mode) as are_set:
            # If it fails again, the first error is the one to show.
            with suppress(Exception):
                if are_set:
                    config.pytest_load_initial_conftests(config)
                    outcome.force_result([])

    # Setting them from the start would hide the real keys of a .env file, and run tests that skip without a key.
    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        """A file that can't be imported may lack an API key, so it gets a second try with the placeholders."""
        outcome = yield
        if outcome.excinfo or not outcome.get_result().failed or isinstance(collector, pytest.Class):
            return
        with self._placeholders([collector.path], self._config.option.instance_mode) as are_set:
            if are_set:
                outcome.force_result(pytest_make_collect_report(collector))

    @contextmanager
    def _placeholders(self, paths: Iterable[Path], mode: str | None) -> Iterator[bool]:
        missing: dict[str, str] = {}
        with suppress(RecorderError):
            state = {"env": dict(os.environ), **({"mode": mode} if mode else {})}
            missing = self._start_recorder().ask("variables", paths=list(map(str, paths)), **state)["env"]
        with pytest.MonkeyPatch.context() as patch:
            for name, value in missing.items():
                patch.setenv(name, value)
            yield bool(missing)

    def _start_recorder(self) -> Recorder:
        if os.name != "posix":
            raise RecorderError("the pytest plugin works on Linux and macOS only")
        self._recorder = self._recorder or Recorder()
        return self._recorder

    def _connect(self, is_early: bool = False) -> tuple[Recorder, Shim]:
        if self._failure:
            raise RecorderError(self._failure)
        try:
            recorder = self._start_recorder()
            self._shim = self._shim or load_shim(recorder, is_early, self._strays)
        except RecorderError as error:
            self._failure = str(error)
            raise
        self._tests.fixtures.shim = self._shim
        return recorder, self._shim

    def _close(self) -> None:
        if self._shim:
            # Ctrl-C can end pytest in the middle of a test.
            self._shim.end_test()
            self._shim.release()
        self._strays.close()
        if self._recorder:
            self._recorder.close()
