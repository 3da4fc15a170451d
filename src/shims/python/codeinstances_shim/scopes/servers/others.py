"""The servers that only need their application wrapped."""

from __future__ import annotations

from typing import Any

from ...replace import replace

# By module: the class, the method that is given the application, and the attribute in which that leaves it.
_PLACES = {
    "hypercorn.app_wrappers": ("ASGIWrapper", "__init__", "app"),
    "waitress.server": ("BaseWSGIServer", "__init__", "application"),
    "werkzeug.serving": ("BaseWSGIServer", "__init__", "app"),
    "wsgiref.simple_server": ("WSGIServer", "set_app", "application"),
}


def install(module: Any) -> None:
    class_name, method, attribute = _PLACES[module.__name__]
    server_class = getattr(module, class_name)
    native = getattr(server_class, method)

    def take_application(server: Any, /, *args: Any, **kwargs: Any) -> None:
        from .. import wsgi

        native(server, *args, **kwargs)
        wrapper: Any = wsgi.Application
        if class_name == "ASGIWrapper":
            from .. import asgi

            wrapper = asgi.Application
        setattr(server, attribute, wrapper(getattr(server, attribute)))

    replace(server_class, method, take_application)
