"""All that a plugin calls: `load` once, then `begin_test`, `end_test` and `release` for each marked test.

The settings must be loaded before this is imported.
"""

from __future__ import annotations

from .. import contacts, settings
from ..check_in import check_in
from ..commands.searches import forget_searches
from ..commands.stand_in import forget_starts
from ..network.addresses import forget_names
from ..network.direct import forget_announcements
from ..network.trust import forget_authority
from ..start import install_hooks
from ..unmocked import shield_from_mocks
from . import own_values, sqlalchemy_pools, stray_calls
from .connections import TestConnections, spare_open_connections
from .early_names import hooking_early_names
from .own_environment import TestEnvironment
from .watch_sockets import watch_sockets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# Hooks can't be added beneath others later, so those for kept commands are always there. These settings keep none.
_NO_TOOLS = {"pattern": "(?!)", "names": "(?!)"}

fixture_lane = own_values.fixture_lane

_settings_path = ""
_is_on = False
_connections: TestConnections | None = None
_environment: TestEnvironment | None = None


def load(settings_path: str, runner_files: Iterable[str], is_early: bool, judge: stray_calls.Judge) -> None:
    """Puts the hooks in, switched off.

    `runner_files` hold the code that calls tests and fixtures. `is_early` says that none of the user's code has run.
    """
    global _settings_path
    is_first, _settings_path = not _settings_path, settings_path
    settings.tools = _NO_TOOLS
    own_values.set_up(runner_files)
    stray_calls.judge = judge
    # A process that runs its tests twice has another recorder by now.
    forget_authority()
    if is_first:
        settings.idle_check = _is_idle
        with hooking_early_names():
            install_hooks()
        stray_calls.watch_stray_calls(lambda: _is_on)
        watch_sockets()
        if is_early:
            spare_open_connections()
        shield_from_mocks()


def begin_test(variables: dict[str, str | None]) -> None:
    """Call it once the recorder has begun the test. `variables` are those that it wants changed."""
    global _is_on, _connections, _environment
    _connections = TestConnections()
    settings.load(_settings_path)
    settings.tools = settings.tools or _NO_TOOLS
    for forget in (forget_names, forget_announcements, forget_searches, forget_starts):
        forget()
    sqlalchemy_pools.expire_connections()
    own_values.begin()
    check_in()
    _is_on = True
    _environment = TestEnvironment(variables)


def end_test() -> tuple[list[str], list[str]]:
    """Call it before the recorder ends the test. The process then stays offline until `release`.

    Gives the peers of the connections that went round the recorder, and of the earlier ones that were set aside.
    """
    own_values.end()
    sqlalchemy_pools.expire_connections()
    return _connections.cut() if _connections else ([], [])


def release() -> None:
    global _is_on, _connections, _environment
    connections, environment, _connections, _environment = _connections, _environment, None, None
    try:
        if connections:
            connections.restore()
    finally:
        _is_on = False
        settings.mode, settings.tools = "replay", _NO_TOOLS
        if environment:
            environment.restore()


def go_offline() -> bool:
    """Between tests, refuses every call until `release`. Inside a test it does nothing, and gives False."""
    global _is_on, _connections, _environment
    if _is_on:
        return False
    _connections = TestConnections()
    _is_on = True
    _environment = TestEnvironment({})
    return True


def count_contacts() -> int:
    """Grows with each lookup, connection, send and child process, and as the user's code reads a clock or draws."""
    return contacts.count


def count_tries() -> int:
    """Grows with each lookup and connection that is tried, all of which `go_offline` refuses."""
    return contacts.tries


def _is_idle() -> bool:
    # What a replayed test left running must not go live.
    return not _is_on and not own_values.is_left_from_replay()
