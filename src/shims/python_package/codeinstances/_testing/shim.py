"""Loads the shim from where the recorder says that it is, so that the two are always of one release."""

from __future__ import annotations

import importlib
import inspect
import os
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Protocol, cast

import pytest

from .recorder import Recorder, RecorderError
from .stray_calls import StrayCalls, runner_pid

_PROTOCOL_VERSION = 1
_PACKAGE = "codeinstances_shim"
_SWITCH = f"{_PACKAGE}.runner.switch"


class Shim(Protocol):
    """The module `codeinstances_shim.runner.switch`, which explains each function."""

    def load(self, settings_path: str, runner_files: Iterable[str], is_early: bool, judge: StrayCalls) -> None: ...
    def begin_test(self, variables: dict[str, str | None]) -> None: ...
    def end_test(self) -> tuple[list[str], list[str]]: ...
    def go_offline(self) -> bool: ...
    def release(self) -> None: ...
    def count_contacts(self) -> int: ...
    def count_tries(self) -> int: ...
    def fixture_lane(self, name: str) -> AbstractContextManager[None]: ...


def hide_shim_frames() -> None:
    """From pytest's tracebacks. The shim loads its parts as they are needed, so call it for each failure."""
    for name, module in list(sys.modules.items()):
        if name.startswith(f"{_PACKAGE}."):
            vars(module)["__tracebackhide__"] = True


def load_shim(recorder: Recorder, is_early: bool, judge: StrayCalls) -> Shim:
    if _PACKAGE in sys.modules and _SWITCH not in sys.modules:
        raise RecorderError(
            "a marked test can't run inside another recording or replay; run pytest by itself, "
            "or leave the plugin out with -p no:codeinstances"
        )
    opened = recorder.ask("open", pid=os.getpid(), runner=runner_pid())
    if opened["version"] != _PROTOCOL_VERSION:
        raise RecorderError("the command codeinstances and its pytest plugin are of different releases")
    folder = os.path.join(opened["shims"], "python")
    sys.path.insert(0, folder)
    try:
        importlib.import_module(f"{_PACKAGE}.bytecode").cache_bytecode()
    finally:
        sys.path.remove(folder)
    importlib.import_module(f"{_PACKAGE}.settings").load(opened["settings"])
    shim = cast(Shim, importlib.import_module(_SWITCH))
    callers = (pytest.Function, pytest.FixtureRequest, pytest.CallInfo)
    shim.load(opened["settings"], map(inspect.getfile, callers), is_early, judge)
    return shim
