"""Has the recorder judge each call that pytest's process makes past the proxy. See docs/runner-protocol.md."""

from __future__ import annotations

import atexit
import os
import sys
import threading
import traceback
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any, NamedTuple

import pytest

from .discovery import is_marked
from .recorder import Recorder, RecorderError
from .summary import STRAY_NOTES
from .verdict import Verdict

_OWN_FOLDER = os.path.dirname(os.path.dirname(__file__))


class RunningTest(NamedTuple):
    item: pytest.Item
    options: dict[str, Any]
    mode: str
    verdict: Verdict


def runner_pid() -> int:
    """Of xdist's main process, if this is one of its workers."""
    return os.getppid() if "PYTEST_XDIST_WORKER" in os.environ else os.getpid()


class StrayCalls:
    def __init__(self, config: pytest.Config, start_recorder: Callable[[], Recorder]) -> None:
        self.test: RunningTest | None = None
        self._config = config
        self._start_recorder = start_recorder
        self._is_fork = False
        # Tests mock `os.getpid`, so that can't tell.
        os.register_at_fork(after_in_child=lambda: setattr(self, "_is_fork", True))
        self._runner = runner_pid()
        self._phase = "collecting"
        self._latest_file = str(config.rootpath / "conftest.py")
        self._has_marked = self._has_run_live = False
        self._notes: list[str] = []
        self._answers: dict[str, dict[str, Any]] = {}
        self._lock = threading.RLock()

    def begin(self, test: RunningTest) -> None:
        self.test, self._latest_file = test, str(test.item.path)
        self._has_marked = True
        self._has_run_live |= test.mode != "replay"

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        self._phase = "between" if is_marked(item) else "unmarked"
        self._has_run_live |= not is_marked(item)
        yield
        self._phase = "between"

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        if self._has_marked:
            self._config.stash[STRAY_NOTES] = self._notes

    @pytest.hookimpl(tryfirst=True)
    def pytest_unconfigure(self) -> None:
        self._phase = "reported"

    def close(self) -> None:
        """A program that called `pytest.main` goes on unwatched. Its exit is watched again."""
        self._phase, self.test = "closed", None
        if self._has_marked:
            # The latest handler runs first.
            atexit.register(setattr, self, "_phase", "exiting")

    def is_watching(self) -> bool:
        return self._phase not in ("unmarked", "closed")

    def refusal_of(self, to: str, kind: str, is_open: bool, is_left_over: bool, is_offline: bool) -> str | None:
        # A fork has neither the recorder nor a way to report.
        if self._is_fork:
            return None
        test = self.test
        question: dict[str, Any] = {"to": to, "kind": kind, "runner": self._runner, "mode": "replay"}
        if test:
            question.update(file=str(test.item.path), options=test.options, mode=test.mode, names=[])
        else:
            question.update(self._place(is_left_over))
            if is_left_over or is_offline or (self._phase == "exiting" and not self._has_run_live):
                question["names"] = []
        answer = self._answer_to(question, is_open)
        note: str | None = answer.get("note")
        is_refused = answer.get("isRefused", False)
        if note and test:
            test.verdict.note_stray_call(note, is_failure=is_refused and kind == "stream")
        elif note and note not in self._notes:
            self._notes.append(note)
            if self._has_marked and self._phase in ("reported", "closed", "exiting"):
                print(f"codeinstances: {note}", file=sys.__stderr__)
        return note if is_refused else None

    def _place(self, is_left_over: bool) -> dict[str, str]:
        root = self._config.rootpath
        own = [
            (path, line)
            for frame, line in traceback.walk_stack(sys._getframe())
            if (path := frame.f_code.co_filename).startswith(f"{root}{os.sep}")
            and path.endswith(".py")
            and not any(part in path for part in ("-packages", "codeinstances_shim", _OWN_FOLDER))
        ]
        phases = {"collecting": "at import", "exiting": "at exit"}
        when = "after its test's end" if is_left_over else phases.get(self._phase, "outside every test")
        if not own:
            return {"file": self._latest_file, "where": when}
        # The outermost is the test file or conftest.py, to which the project file is nearest.
        return {"file": own[-1][0], "where": f"from {os.path.relpath(own[0][0], root)}:{own[0][1]} {when}"}

    def _answer_to(self, question: dict[str, Any], is_open: bool) -> dict[str, Any]:
        key = repr(question)
        with self._lock:
            answer = self._answers.get(key)
            if answer is None or (answer.get("askAgain") and not is_open):
                answer = self._answers[key] = self._ask(question)
            return answer

    def _ask(self, question: dict[str, Any]) -> dict[str, Any]:
        try:
            if self._phase not in ("closed", "exiting"):
                return self._start_recorder().ask("judge", **question)
            with closing(Recorder()) as recorder:
                return recorder.ask("judge", **question)
        except RecorderError as error:
            return {"isRefused": "names" in question, "note": f"a call to {question['to']} couldn't be judged: {error}"}
