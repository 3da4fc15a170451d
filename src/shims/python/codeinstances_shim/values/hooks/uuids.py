"""Covers `uuid`, and the native `uuid_utils` and `fastuuid`, from which LangChain and litellm take their ids."""

from __future__ import annotations

from ...replace import replace, replace_builtin
from ..reads import keep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SINGLE = ("uuid1", "uuid4", "uuid6", "uuid7", "uuid_v1mc")
_BULK = ("uuid4_bulk", "uuid7_bulk", "uuid4_as_strings_bulk", "uuid7_as_strings_bulk")


def install(module: Any) -> None:
    for name in _SINGLE:
        if hasattr(module, name):
            _keep_ids(module, name)
    for name in _BULK:
        if hasattr(module, name):
            _keep_lists_of_ids(module, name)


def _keep_ids(module: Any, name: str) -> None:
    native = getattr(module, name)

    def generate(*args: Any, **kwargs: Any) -> Any:
        real = native(*args, **kwargs)
        kept = keep(f"uuid:{name}", real.hex)
        return real if kept == real.hex else type(real)(kept)

    (replace if hasattr(native, "__code__") else replace_builtin)(module, name, generate)


def _keep_lists_of_ids(module: Any, name: str) -> None:
    native = getattr(module, name)

    def generate(*args: Any, **kwargs: Any) -> Any:
        real = native(*args, **kwargs)
        text = " ".join(map(str, real))
        kept = keep(f"uuid:{name}:{len(real)}", text)
        return real if kept == text else [type(real[0])(one) for one in kept.split()]

    replace_builtin(module, name, generate)
