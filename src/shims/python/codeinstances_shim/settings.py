"""What the recorder tells the shim."""

from __future__ import annotations

import os

from .json_text import parse_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

VARIABLE = "CODEINSTANCES_SETTINGS"

mode: str
folder: str
proxy: tuple[str, int]
authorization: str
certificate: str
proxied: bool
variables: dict[str, str]
prefixes: dict[str, dict[str, str]]
defaults: dict[str, str]
# Empty when values are off.
values: dict[str, Any]
# Empty unless requests and jobs are told apart.
scopes: dict[str, Any]
# Empty unless the recorder asks which files are loaded.
sources: str
# Empty unless some commands are kept.
tools: dict[str, Any]
# Empty unless the recorder asks which commands run for real.
started: str
# Only in a test runner's process: tells whether the caller is outside the marked tests. See the package `runner`.
idle_check: Callable[[], bool] | None = None


def load(path: str) -> None:
    global mode, folder, proxy, authorization, certificate, proxied, variables, prefixes, defaults, values, sources
    global tools, started, scopes
    with open(path, "rb") as file:
        found = parse_json(file.read())
    if found["version"] != 1:
        raise ValueError(f"unknown settings version {found['version']}")
    mode, folder, certificate = found["mode"], found["folder"], found["certificate"]
    proxy = (found["proxy"]["host"], found["proxy"]["port"])
    authorization, proxied = found["proxy"]["authorization"], found["proxied"]
    variables, prefixes = found["set"], found["prepend"]
    defaults, values = found.get("defaults", {}), found.get("values", {})
    scopes = found.get("scopes", {})
    sources, tools, started = found.get("sources", ""), found.get("tools", {}), found.get("started", "")


def is_idle() -> bool:
    return idle_check is not None and idle_check()


def released() -> bool:
    """A process that outlives its recording gets the network back. One that outlives a replay stays offline."""
    return is_idle() or (mode == "record" and not os.path.isdir(folder))
