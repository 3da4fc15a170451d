"""Covers `uuid`, and the native `uuid_utils` from which LangChain takes its ids."""

from __future__ import annotations

from ...replace import replace, replace_builtin
from ..reads import keep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(module: Any) -> None:
    for name in ("uuid1", "uuid4", "uuid6", "uuid7"):
        if hasattr(module, name):
            _keep_ids(module, name)


def _keep_ids(module: Any, name: str) -> None:
    native = getattr(module, name)

    def generate(*args: Any, **kwargs: Any) -> Any:
        real = native(*args, **kwargs)
        kept = keep(f"uuid:{name}", real.hex)
        return real if kept == real.hex else type(real)(kept)

    (replace if hasattr(native, "__code__") else replace_builtin)(module, name, generate)
