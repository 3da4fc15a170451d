"""Covers `os.urandom`, and through it `secrets` and `SystemRandom`."""

from __future__ import annotations

from ... import settings
from ...replace import replace_builtin
from ..frames import is_for_user, package_of
from ..notes import note_entropy
from ..reads import hook_caller, keep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(os: Any) -> None:
    native = os.urandom

    def urandom(size: int, /) -> bytes:
        real: bytes = native(size)
        caller = hook_caller()
        # A UUID is kept as a whole.
        if not real or caller is None or package_of(caller) == "uuid":
            return real
        if settings.values["keepEntropy"]:
            return bytes.fromhex(keep(f"entropy:{len(real)}", real.hex()))
        if is_for_user(caller):
            note_entropy()
        return real

    replace_builtin(os, "urandom", urandom)
