"""What a child process's variables must be, whatever the program asks for."""

from __future__ import annotations

import os

from .. import settings
from ..replace import replace
from .report import report_variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The names that PROXY_SETTING matches in src/run/wiring/proxy-variables.ts.
_PROXY_SETTINGS = {"npm_config_proxy", "npm_config_noproxy"} | {
    f"{tool}{kind}_proxy"
    for tool in ("", "npm_config_", "global_agent_", "yarn_")
    for kind in ("http", "https", "no", "all", "ws", "wss", "grpc", "no_grpc", "socks")
}


def is_proxy_setting(name: str) -> bool:
    return name.lower() in _PROXY_SETTINGS


def child_value(name: str, wanted: str | None) -> str | None:
    """None stands for a variable that isn't set."""
    if name in settings.variables:
        return settings.variables[name]
    if name in settings.prefixes:
        prefix, separator = settings.prefixes[name]["value"], settings.prefixes[name]["separator"]
        if not wanted:
            return prefix
        rest = (separator + wanted + separator).replace(separator + prefix + separator, separator)
        return prefix + rest[: -len(separator)]
    if wanted is None:
        return settings.defaults.get(name)
    return None if is_proxy_setting(name) else wanted


def child_environment(wanted: Any) -> Any:
    try:
        given = {os.fsdecode(name): os.fsdecode(value) for name, value in wanted.items()}
    except (AttributeError, TypeError):
        # None inherits, and anything else is for Python to refuse in its own words.
        return wanted
    ours = settings.variables[settings.VARIABLE]
    other = given.get(settings.VARIABLE, ours)
    if settings.released() or (other != ours and os.path.isfile(other)):
        # The child belongs to another run, or to none.
        return wanted
    report_variables(given.items())
    names = (*given, *settings.variables, *settings.prefixes, *settings.defaults)
    return _marked(given, {name: it for name in names if (it := child_value(name, given.get(name))) is not None})


def complete_env_argument(owner: object, name: str, position: int) -> None:
    """Has a function that starts a process get the run's variables in its `env`."""
    native = getattr(owner, name)

    def start_process(*args: Any, **kwargs: Any) -> Any:
        if len(args) > position:
            args = (*args[:position], child_environment(args[position]), *args[position + 1 :])
        elif "env" in kwargs:
            kwargs["env"] = child_environment(kwargs["env"])
        return native(*args, **kwargs)

    replace(owner, name, start_process)


class _Completed(dict[str, str]):
    def __init__(self, chosen: dict[str, str], completed: dict[str, str]) -> None:
        super().__init__(completed)
        self.chosen = chosen


def _marked(chosen: dict[str, str], completed: dict[str, str]) -> dict[str, str]:
    return _Completed(chosen, completed) if settings.tools else completed


def chosen_environment(env: Any) -> dict[str, str]:
    """What the program asked for, even if `env` has been completed since. A kept command gets that."""
    if isinstance(env, _Completed):
        return env.chosen
    given = {os.fsdecode(name): os.fsdecode(value) for name, value in env.items()}
    report_variables(given.items())
    return given
