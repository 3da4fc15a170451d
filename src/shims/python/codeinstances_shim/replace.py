"""Puts a function of ours in the place of one of Python's."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def replace(owner: object, name: str, replacement: Callable[..., Any]) -> None:
    """The replacement takes on the original's name and signature, for pickle, mock and help()."""
    original = getattr(owner, name)
    for attribute in ("__name__", "__qualname__", "__doc__"):
        setattr(replacement, attribute, getattr(original, attribute))
    replacement.__module__ = owner.__module__ if isinstance(owner, type) else getattr(owner, "__name__", "")
    replacement.__dict__["__wrapped__"] = original
    setattr(owner, name, replacement)
