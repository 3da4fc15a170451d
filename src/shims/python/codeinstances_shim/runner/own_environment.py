"""The variables of a test, and of the processes that it starts."""

from __future__ import annotations

import os
import sys
import time

from .. import settings
from ..environment.child_environment import child_value, is_proxy_setting
from ..environment.report import forget_reports
from ..values.processes import PARENT_VARIABLE


class TestEnvironment:
    """As in any recorded process, libraries see no proxy, while native code and children get the run's variables."""

    def __init__(self, changes: dict[str, str | None]) -> None:
        forget_reports()
        # The recorder has been told of the user's own proxy, and goes through it.
        self._changes = {**dict.fromkeys(filter(is_proxy_setting, os.environ)), **changes}
        if "gevent.monkey" in sys.modules:
            # The shim doesn't reach gevent's sockets, so proxy variables are the next best thing.
            self._changes.update({name: it for name, it in settings.variables.items() if is_proxy_setting(name)})
        self._before = {name: os.environ.get(name) for name in self._changes}
        self._wired = {*settings.variables, *settings.prefixes, *settings.defaults, PARENT_VARIABLE}
        _change(self._changes)
        for name in self._wired:
            _store(name, child_value(name, os.environ.get(name)))

    def restore(self) -> None:
        """Call it once the shim is off. A variable that a fixture has set meanwhile stays so."""
        _change({name: it for name, it in self._before.items() if os.environ.get(name) == self._changes[name]})
        for name in self._wired:
            _store(name, os.environ.get(name))
        time.tzset()


def _change(variables: dict[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    if "TZ" in variables:
        time.tzset()


def _store(name: str, value: str | None) -> None:
    """Only in the real environment, and not in `os.environ`."""
    if value is None:
        os.unsetenv(name)
    else:
        os.putenv(name, value)
