"""Lets `os.environ` and the process's real environment differ.

Python libraries read the first. They don't see our proxy there, so they connect and fail as they would without us.
Native libraries and children that inherit read the second, which keeps the run's variables whatever the program does.
"""

from __future__ import annotations

import os

from .. import settings
from ..replace import replace
from .child_environment import child_value, is_proxy_setting
from .report import report_variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# What the program has set, perhaps behind the back of `os.environ`. None stands for a variable that was taken out.
_stored: dict[str, str | None] = {}


def inherited_environment() -> dict[str, str]:
    """What the program means a child that inherits to get."""
    return {name: value for name, value in {**os.environ, **_stored}.items() if value is not None}


def install(os: Any) -> None:
    native_putenv, native_unsetenv = os.putenv, os.unsetenv

    def store(name: str, wanted: str | None) -> None:
        value = wanted if settings.released() else child_value(name, wanted)
        if value is None:
            native_unsetenv(name)
        else:
            native_putenv(name, value)

    def putenv(name: str | bytes, value: str | bytes, /) -> None:
        store(os.fsdecode(name), os.fsdecode(value))
        _stored[os.fsdecode(name)] = os.fsdecode(value)
        report_variables([(os.fsdecode(name), os.fsdecode(value))])

    def unsetenv(name: str | bytes, /) -> None:
        store(os.fsdecode(name), None)
        _stored[os.fsdecode(name)] = None

    report_variables(os.environ.items())
    # A shell between the recorder and this process may have changed any of these.
    for name in {*filter(is_proxy_setting, os.environ), *settings.variables, *settings.prefixes, *settings.defaults}:
        store(name, os.environ.get(name))
    for name, value in settings.variables.items():
        if not settings.proxied and is_proxy_setting(name) and os.environ.get(name) == value:
            del os.environ._data[os.environ.encodekey(name)]
    replace(os, "putenv", putenv)
    replace(os, "unsetenv", unsetenv)
