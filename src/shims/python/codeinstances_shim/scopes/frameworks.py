"""Takes from Flask and Django what their server never sees: a route's parameters, and an exception that they caught."""

from __future__ import annotations

import sys
from typing import Any

from ..replace import replace
from .request import Request
from .scope import current


def install(module: Any) -> None:
    if module.__name__ in ("werkzeug.routing", "django.urls.resolvers"):
        _watch_route(module)
    else:
        _watch_exceptions(module)


def _watch_exceptions(module: Any) -> None:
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


def _watch_route(module: Any) -> None:
    is_werkzeug = module.__name__ == "werkzeug.routing"
    owner, name = (module.MapAdapter, "match") if is_werkzeug else (module.URLResolver, "resolve")
    native = getattr(owner, name)

    def match(*args: Any, **kwargs: Any) -> Any:
        found = native(*args, **kwargs)
        if isinstance(scope := current.get(), Request):
            scope.routed(found[1] if is_werkzeug else found.kwargs)
        return found

    replace(owner, name, match)
