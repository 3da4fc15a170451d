"""Moves the Unix socket of a replayed waitress or Werkzeug server, which would remove a running copy's."""

from __future__ import annotations

from typing import Any

from ...replace import replace
from ..listeners import IS_REPLAYED, moved_bind, moved_path


def install(module: Any) -> None:
    if IS_REPLAYED and module.__name__ == "waitress.adjustments":
        _move_for_waitress(module.Adjustments)
    elif IS_REPLAYED:
        _move_for_werkzeug(module.BaseWSGIServer)


def _move_for_waitress(settings_class: Any) -> None:
    native = settings_class.__init__

    def init(adjustments: Any, /, *args: Any, **kwargs: Any) -> None:
        native(adjustments, *args, **kwargs)
        if adjustments.unix_socket:
            adjustments.unix_socket = moved_path(adjustments.unix_socket)

    replace(settings_class, "__init__", init)


def _move_for_werkzeug(server_class: Any) -> None:
    native = server_class.__init__

    def init(server: Any, /, host: str, *args: Any, **kwargs: Any) -> None:
        native(server, moved_bind(host), *args, **kwargs)

    replace(server_class, "__init__", init)
