"""Flask and Django turn an exception into a response, so that their server never sees it."""

from __future__ import annotations

import sys
from typing import Any

from ..replace import replace
from .scope import current


def install(module: Any) -> None:
    owner, name = (
        (module.Flask, "log_exception") if module.__name__ == "flask.app" else (module, "handle_uncaught_exception")
    )
    native = getattr(owner, name)

    def handle(*args: Any, **kwargs: Any) -> Any:
        # Both are given `exc_info` last. Django may call its handler in another thread.
        given = args[-1] if args and isinstance(args[-1], tuple) else sys.exc_info()
        if (scope := current.get()) and given[1] is not None:
            scope.fail(given[1])
        return native(*args, **kwargs)

    replace(owner, name, handle)
