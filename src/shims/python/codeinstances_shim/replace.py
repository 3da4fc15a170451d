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


class _Builtin:
    """Like a built-in function, and unlike one written in Python, it doesn't bind as a class attribute."""

    __slots__ = ("__call__", "__dict__", "__weakref__")

    def __get__(self, instance: object, owner: object = None) -> _Builtin:
        return self

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__dict__["__wrapped__"], name)

    def __reduce__(self) -> str:
        return str(self.__name__)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)


def replace_builtin(module: object, name: str, replacement: Callable[..., Any]) -> None:
    """For a module's built-in functions and bound methods."""
    builtin: Any = _Builtin()
    builtin.__call__ = replacement
    replace(module, name, builtin)
    builtin.__name__ = builtin.__qualname__ = name
