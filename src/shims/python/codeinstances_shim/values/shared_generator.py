"""Splits a module's global generator into one for each stream, so that one line's draws don't shift another's."""

from __future__ import annotations

from sys import _getframe

from ..replace import replace_builtin
from .lanes import stream_of
from .reads import keep, real_seed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

GENERATORS: list[SharedGenerator] = []


class SharedGenerator:
    """Once the program seeds the global generator or handles its state, every draw goes to that one again."""

    def __init__(self, module: Any, kind: str, create: Callable[[int], object]) -> None:
        self.is_programs = False
        self._module = module
        self._kind = kind
        self._create = create
        GENERATORS.append(self)

    def split_draws(self, generator: object, but: tuple[str, ...]) -> None:
        for name, member in list(vars(self._module).items()):
            if name not in but and getattr(member, "__self__", None) is generator:
                self._split(name)

    def follow_seed(self) -> None:
        native = self._module.seed

        def seed(*args: Any, **kwargs: Any) -> None:
            native(*args, **kwargs)
            given = args[0] if args else kwargs.get("a", kwargs.get("seed"))
            self.is_programs = given is not None

        replace_builtin(self._module, "seed", seed)

    def follow_setter(self, name: str) -> None:
        native = getattr(self._module, name)

        def set_state(*args: Any, **kwargs: Any) -> None:
            native(*args, **kwargs)
            self.is_programs = True

        replace_builtin(self._module, name, set_state)

    def follow_getter(self, name: str, reseed: Callable[[int], object]) -> None:
        native = getattr(self._module, name)

        def get_state(*args: Any, **kwargs: Any) -> Any:
            if not self.is_programs:
                reseed(int(keep(f"{self._kind}-state", real_seed()), 16))
                self.is_programs = True
            return native(*args, **kwargs)

        replace_builtin(self._module, name, get_state)

    def _split(self, name: str) -> None:
        native = getattr(self._module, name)

        def draw(*args: Any, **kwargs: Any) -> Any:
            stream = None if self.is_programs else stream_of(self._kind, _getframe().f_back)
            if stream is None:
                return native(*args, **kwargs)
            if stream.generator is None:
                stream.generator = self._create(int(stream.keep(real_seed()), 16))
            return getattr(stream.generator, name)(*args, **kwargs)

        # A copy of the method takes the generator's state along, which matters only once that state is the program's.
        replace_builtin(self._module, name, draw, lambda: native.__reduce__() if self.is_programs else name)
