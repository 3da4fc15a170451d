"""Keeps fixtures that outlive a test from making one test's file depend on another's.

Such a fixture would be recorded with whichever test came first. So one that turns out to deal with the outside is set
up and torn down with each marked test. Any other stays shared.
"""

from __future__ import annotations

from collections.abc import Callable, Generator
from functools import partial
from typing import TYPE_CHECKING, Any

import pytest

from .shim import Shim
from .stable_folder import StableFolder

if TYPE_CHECKING:
    from _pytest.fixtures import FixtureDef, SubRequest


class Fixtures:
    def __init__(self, config: pytest.Config) -> None:
        self.shim: Shim | None = None
        self._config = config
        self._item: pytest.Item | None = None
        self._is_replayed = False
        self._folder: StableFolder | None = None
        # The fixtures that an unmarked test set up with real calls or values, each with what tears it down.
        self._live: dict[FixtureDef[Any], Callable[[], None]] = {}
        # The shared fixtures that only replayed tests have used.
        self._replayed_only: set[FixtureDef[Any]] = set()

    def note_unmarked(self, item: pytest.Item) -> None:
        names = getattr(item, "fixturenames", ())
        self._replayed_only = {fixture for fixture in self._replayed_only if fixture.argname not in names}

    def prepare(self, item: pytest.Item) -> None:
        """Call it before the test's session begins."""
        if not isinstance(item, pytest.Function):
            return
        unrecorded = self._unrecorded(item)
        for fixture, tear_down in reversed(list(self._live.items())):
            if fixture.argname in item.fixturenames and fixture.argname not in unrecorded:
                tear_down()
        if unrecorded:
            _set_up_early(item, unrecorded)

    def _unrecorded(self, item: pytest.Function) -> list[str]:
        """The test's fixtures that the user wants shared whatever they do, with those that they need."""
        listed = self._config.getini("instance_shared_fixtures")
        wide = {name: all_of[-1] for name, all_of in item._fixtureinfo.name2fixturedefs.items() if all_of}
        wide = {name: fixture for name, fixture in wide.items() if fixture.scope != "function"}
        names = [name for name in item.fixturenames if name in listed and name in wide]
        for name in names:
            names += [needed for needed in wide[name].argnames if needed in wide and needed not in names]
        return names

    def begin(self, item: pytest.Item, is_replayed: bool, folder: StableFolder | None) -> None:
        self._item, self._is_replayed, self._folder = item, is_replayed, folder
        if not is_replayed:
            self.note_unmarked(item)

    def end(self) -> None:
        self._item = self._folder = None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: FixtureDef[Any], request: SubRequest) -> Generator[None, Any, None]:
        shim, item = self.shim, self._item
        if shim is None or (item is None and request.scope == "function"):
            yield
            return
        guard = _TeardownGuard(shim, fixturedef.argname)
        fixturedef.addfinalizer(guard.end)
        contacts = shim.count_contacts()
        with shim.fixture_lane(fixturedef.argname):
            outcome = yield
        if request.scope == "function":
            if self._folder and not outcome.excinfo and fixturedef.func.__module__ == "_pytest.tmpdir":
                self._replace_tmp_path(fixturedef, outcome, self._folder)
        elif shim.count_contacts() == contacts:
            if item and self._is_replayed:
                self._replayed_only.add(fixturedef)
                fixturedef.addfinalizer(partial(self._guard_teardown, fixturedef, guard))
        elif item:
            item.addfinalizer(partial(fixturedef.finish, request))
        else:
            self._live[fixturedef] = partial(fixturedef.finish, request)
            fixturedef.addfinalizer(partial(self._live.pop, fixturedef, None))

    def _replace_tmp_path(self, fixturedef: FixtureDef[Any], outcome: Any, folder: StableFolder) -> None:
        if fixturedef.argname == "tmp_path" and fixturedef.cached_result:
            folder.stand_for(outcome.get_result())
            fixturedef.cached_result = (folder.path, fixturedef.cached_result[1], None)
            outcome.force_result(folder.path)

    def _guard_teardown(self, fixturedef: FixtureDef[Any], guard: _TeardownGuard) -> None:
        if fixturedef in self._replayed_only:
            self._replayed_only.remove(fixturedef)
            guard.begin()


def _set_up_early(item: pytest.Function, names: list[str]) -> None:
    state = item.session._setupstate
    state.setup(item.parent)  # type: ignore[arg-type]
    # pytest lets only a test that is on this stack ask for fixtures. It will put the test there again itself.
    state.stack[item] = ([], None)
    try:
        for name in names:
            item._request.getfixturevalue(name)
    finally:
        del state.stack[item]


class _TeardownGuard:
    """A shared fixture may tidy up after its tests, say by deleting what they made. After replays, that is refused."""

    def __init__(self, shim: Shim, name: str) -> None:
        self._shim = shim
        self._name = name
        self._tries: int | None = None

    def begin(self) -> None:
        if self._shim.go_offline():
            self._tries = self._shim.count_tries()

    def end(self) -> None:
        if self._tries is None:
            return
        self._shim.release()
        if self._shim.count_tries() > self._tries:
            pytest.fail(
                f"codeinstances: the teardown of the fixture {self._name} made a call, which was refused because its "
                "tests were replayed; give it the scope function, so that the call is recorded with each test",
                pytrace=False,
            )
