"""Puts a function of ours in the place of one of Python's, so that the program can't tell."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

BuiltinFunction = type(len)


def replace(owner: object, name: str, replacement: Callable[..., Any]) -> None:
    """The replacement takes on the original's name and signature, for pickle, mock and help()."""
    original = getattr(owner, name)
    if isinstance(owner, type):
        # The original may be inherited, but pickle looks for the replacement where it is.
        module, qualified_name = owner.__module__, f"{owner.__qualname__}.{name}"
    elif isinstance(original, BuiltinFunction):
        return replace_builtin(owner, name, replacement)
    else:
        module, qualified_name = getattr(owner, "__name__", ""), original.__qualname__
    replacement.__name__, replacement.__doc__ = original.__name__, original.__doc__
    replacement.__module__, replacement.__qualname__ = module, qualified_name
    replacement.__dict__["__wrapped__"] = original
    setattr(owner, name, replacement)


class Lookalike:
    """Passes for a built-in function or a bound method. Like those, it doesn't bind as a class attribute.

    `__call__` is a slot that holds the replacement, so no frame of this class comes between that and its caller.
    """

    __slots__ = ("__call__", "__dict__", "__weakref__", "_original", "_pickled")

    def __init__(self, original: Any, replacement: Callable[..., Any], pickled: Callable[[], Any]) -> None:
        """`pickled` gives what `__reduce__` should."""
        self.__call__ = replacement
        self._original = original
        self._pickled = pickled
        self.__doc__ = original.__doc__
        self.__module__ = original.__module__

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """`isinstance` asks for this, and so does `inspect`."""
        return self._original.__class__  # type: ignore[no-any-return]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)

    def __eq__(self, other: object) -> bool:
        return bool(self._original == original_of(other))

    def __hash__(self) -> int:
        return hash(self._original)

    def __reduce__(self) -> Any:
        return self._pickled()

    def __reduce_ex__(self, _protocol: object) -> Any:
        return self._pickled()

    def __repr__(self) -> str:
        return repr(self._original)


def original_of(function: Any) -> Any:
    """What was there before the shim."""
    while type(function) in (Lookalike, _ClassMethodLookalike):
        function = function._original
    return function


def replace_builtin(
    module: Any, name: str, replacement: Callable[..., Any], pickled: Callable[[], Any] | None = None
) -> None:
    """For a module's built-in functions and bound methods. They are pickled by name, unless `pickled` is given."""
    original = getattr(module, name)
    # Python names the function when it is given the wrong arguments.
    replacement.__qualname__ = name
    lookalike = Lookalike(original, replacement, pickled or (lambda: name))
    setattr(module, name, lookalike)
    # Such as `posix` for `os.urandom`. A pickle names that module, and has to find the same function there.
    home = sys.modules.get(lookalike.__module__)
    if getattr(home, name, None) is original:
        setattr(home, name, lookalike)
    else:
        lookalike.__module__ = module.__name__


class _ClassMethodLookalike:
    def __init__(self, original: Any, replacement: Callable[..., Any], only_for: type | None) -> None:
        # This also keeps the original alive, which the interpreter's caches point at without owning it.
        self._original = original
        self._replacement: Any = replacement
        self._only_for = only_for
        self.__doc__ = original.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        bound = self._original.__get__(instance, owner)
        if self._only_for not in (None, bound.__self__):
            return bound
        return Lookalike(bound, self._replacement.__get__(bound.__self__), bound.__reduce__)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)

    def __repr__(self) -> str:
        return repr(self._original)


def replace_class_method(owner: type, name: str, replacement: Callable[..., Any], only_for: type | None = None) -> None:
    """For a built-in type. The replacement is given the class first. `only_for` leaves subclasses alone."""
    replacement.__qualname__ = name
    set_member(owner, name, _ClassMethodLookalike(vars(owner)[name], replacement, only_for))


def set_member(owner: object, name: str, member: object) -> None:
    """Like `setattr`, which a built-in type refuses."""
    if not isinstance(owner, type):
        return setattr(owner, name, member)
    import gc

    # The type's read-only view refers to its real dictionary.
    gc.get_referents(vars(owner))[0][name] = member
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
