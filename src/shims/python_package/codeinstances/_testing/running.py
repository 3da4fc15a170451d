"""Runs a marked test in a session of its own, from before its first fixture until after its last."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Generator
from itertools import dropwhile, takewhile
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from .discovery import MARKER, WAS_MARKED, is_marked, name_of
from .fixtures import Fixtures
from .recorder import Recorder, RecorderError
from .shim import Shim, hide_shim_frames
from .stable_folder import StableFolder
from .stray_calls import RunningTest, StrayCalls
from .verdict import Verdict

_verdict = pytest.StashKey[Verdict]()


class MarkedTests:
    def __init__(self, config: pytest.Config, connect: Callable[[], tuple[Recorder, Shim]], strays: StrayCalls) -> None:
        self._strays = strays
        self._config = config
        self._connect = connect
        self._running: pytest.Item | None = None
        self._folder: StableFolder | None = None
        self.fixtures = Fixtures(config)
        config.pluginmanager.register(self.fixtures, "codeinstances-fixtures")

    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        """As pytest's own, but holds the reports back. Only after the teardown is it known whether the test matched."""
        if not is_marked(item):
            return None
        if self._is_run_by_another(item=item, nextitem=nextitem):
            return True
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        reports = runtestprotocol(item, log=False, nextitem=nextitem)
        verdict = item.stash.get(_verdict, None)
        for report in verdict.as_shown(reports) if verdict else reports:
            item.ihook.pytest_runtest_logreport(report=report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    # This comes after the hook that skips tests, and before the one that sets fixtures up.
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if not is_marked(item):
            self.fixtures.note_unmarked(item)
            return
        item.stash[WAS_MARKED] = True
        verdict = item.stash[_verdict] = Verdict()
        try:
            self._begin(item)
        except RecorderError as error:
            verdict.refusal = f"codeinstances: {error}"
        if verdict.refusal:
            self._give_back_folder()
            pytest.fail(verdict.refusal, pytrace=False)

    def pytest_runtest_teardown(self, item: pytest.Item, nextitem: pytest.Item | None) -> None:
        if item is not self._running:
            return
        state = item.session._setupstate
        try:
            # The test's own fixtures only. Those that outlive it are torn down by pytest, outside the session.
            state.teardown_exact(item.parent)  # type: ignore[arg-type]
        except BaseException:
            self._end(item, has_failed=True)
            # pytest's own hook won't run after this error.
            state.teardown_exact(nextitem)
            raise
        self._end(item, has_failed=False)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        if call.excinfo:
            hide_shim_frames()
        outcome = yield
        verdict = item.stash.get(_verdict, None)
        if verdict and not outcome.excinfo:
            verdict.add(outcome.get_result())

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # Subtests are reported at once, and so is everything where another plugin has taken over the protocol.
        if self._running and report.nodeid == self._running.nodeid:
            self._running.stash[_verdict].note_shown(report)

    def pytest_unconfigure(self) -> None:
        # Ctrl-C can end pytest in the middle of a test.
        self._give_back_folder()

    def _is_run_by_another(self, **arguments: object) -> bool:
        """Asks the plugins that pytest would ask after this one, such as one that runs a failed test again."""
        in_order = reversed(self._config.hook.pytest_runtest_protocol.get_hookimpls())
        _, *later = dropwhile(lambda hook: hook.plugin is not self, in_order)
        others = takewhile(lambda hook: hook.plugin_name != "runner", later)
        return any(hook.function(*map(arguments.get, hook.argnames)) is not None for hook in others)

    def _begin(self, item: pytest.Item) -> None:
        options = _options_of(item)
        recorder, shim = self._connect()
        self.fixtures.prepare(item)
        names, folders = getattr(item, "fixturenames", ()), {}
        if "tmp_path" in names:
            self._folder = StableFolder(item)
            folders["tmp_path"] = str(self._folder.path)
        if "tmp_path_factory" in names:
            folders["basetemp"] = str(self._config._tmp_path_factory.getbasetemp())  # type: ignore[attr-defined]
        mode, test_id = self._config.option.instance_mode, self._config.cwd_relative_nodeid(item.nodeid)
        begun = recorder.ask(
            "begin",
            file=str(item.path),
            name=name_of(item),
            env=dict(os.environ),
            directory=os.getcwd(),
            options=options,
            recordWith=shlex.join(
                ["pytest", "--instance-mode=record", f"{test_id.partition('::')[0]}::{name_of(item)}"]
            ),
            **({"mode": mode} if mode else {}),
            **({"folders": folders} if folders else {}),
        )
        self._running = item
        self._strays.begin(RunningTest(item, options, begun["mode"], item.stash[_verdict]))
        shim.begin_test(begun["env"])
        self.fixtures.begin(item, is_replayed=begun["mode"] == "replay", folder=self._folder)

    def _end(self, item: pytest.Item, has_failed: bool) -> None:
        recorder, shim = self._connect()
        verdict, self._running = item.stash[_verdict], None
        self.fixtures.end()
        self._strays.test = None
        try:
            verdict.note_connections(*shim.end_test())
            verdict.conclude(recorder.ask("end", outcome="failed" if has_failed else verdict.outcome()))
        except RecorderError as error:
            verdict.conclude({"failure": f"codeinstances: {error}"})
        finally:
            shim.release()
            self._give_back_folder()

    def _give_back_folder(self) -> None:
        folder, self._folder = self._folder, None
        if folder:
            folder.give_back()


def _options_of(item: pytest.Item) -> dict[str, Any]:
    """The nearer marker wins, but lists add up, as a test's do to the project's."""
    options: dict[str, Any] = {}
    for marker in reversed(list(item.iter_markers(MARKER))):
        if marker.args:
            raise RecorderError(f"the marker {MARKER} takes only keyword arguments, such as ignore=[...]")
        for name, given in marker.kwargs.items():
            value, earlier = _as_json(name, given), options.get(name)
            adds_up = earlier is not None and (isinstance(earlier, list) or isinstance(value, list))
            options[name] = [*_as_list(earlier), *_as_list(value)] if adds_up else value
    return options


def _as_json(name: str, value: object) -> object:
    if isinstance(value, (list, tuple, set, frozenset)):
        return [_as_json(name, one) for one in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, (str, bool)):
        return value
    raise RecorderError(f"the marker's {name} takes text, a list of texts, True or False, not {type(value).__name__}")


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
