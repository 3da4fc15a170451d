"""Covers `subprocess`, and with it asyncio's subprocesses."""

from __future__ import annotations

from .child_environment import complete_env_argument

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(subprocess: Any) -> None:
    complete_env_argument(subprocess.Popen, "_execute_child", position=7)
