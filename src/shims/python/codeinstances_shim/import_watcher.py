"""Tells when a module has been imported, so that nothing is imported just to be patched."""

from __future__ import annotations

import sys
from _thread import get_ident

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

    Execute = Callable[[str, Callable[[], object]], object]


class ImportWatcher:
    """A finder for `sys.meta_path`. Modules that are already imported are reported at once.

    `execute` is given a module's name and the function that runs its code, which it must call.
    """

    def __init__(self, names: set[str], execute: Execute, on_import: Callable[[str, object], None]) -> None:
        self._execute = execute
        self._names = names
        self._on_import = on_import
        self._asking: set[tuple[int, str]] = set()
        for name in sorted(names & sys.modules.keys()):
            on_import(name, sys.modules[name])

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        # Other watchers ask every finder too, this one included.
        if name not in self._names or (question := (get_ident(), name)) in self._asking:
            return None
        self._asking.add(question)
        try:
            for finder in sys.meta_path:
                spec: Any = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
                if spec is not None:
                    if hasattr(spec.loader, "exec_module"):
                        spec.loader = _ReportingLoader(spec, self._execute, self._on_import)
                    return spec  # type: ignore[no-any-return]
            return None
        finally:
            self._asking.discard(question)


class _ReportingLoader:
    def __init__(self, spec: ModuleSpec, execute: Execute, on_import: Callable[[str, object], None]) -> None:
        self._execute = execute
        self._spec = spec
        self._loader: Any = spec.loader
        self._on_import = on_import

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._execute(self._spec.name, lambda: self._loader.exec_module(module))
        self._on_import(self._spec.name, module)
