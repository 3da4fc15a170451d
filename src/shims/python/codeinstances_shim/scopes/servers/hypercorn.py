"""Hypercorn's workers, and its settings on replay."""

from __future__ import annotations

import sys
from typing import Any

from ...replace import replace
from ..listeners import IS_REPLAYED, moved_bind
from ..scope import begin_worker


def install(module: Any) -> None:
    if module.__name__ == "hypercorn.utils":
        _follow_workers(module)
    elif IS_REPLAYED and module.__name__ == "hypercorn.config":
        _move_sockets(module.Config)
    elif IS_REPLAYED:
        _change_settings(module)


def _follow_workers(utils: Any) -> None:
    native = utils.load_application

    def load_application(*args: Any, **kwargs: Any) -> Any:
        if sys.modules["multiprocessing"].parent_process():
            begin_worker()
        return native(*args, **kwargs)

    replace(utils, "load_application", load_application)


def _move_sockets(config_class: Any) -> None:
    native = config_class._create_sockets

    def create_sockets(config: Any, binds: list[str], *args: Any, **kwargs: Any) -> Any:
        return native(config, [moved_bind(address) for address in binds], *args, **kwargs)

    replace(config_class, "_create_sockets", create_sockets)


def _change_settings(module: Any) -> None:
    native = module.run

    def run(config: Any) -> Any:
        config.workers, config.pid_path = min(config.workers, 1), None
        return native(config)

    replace(module, "run", run)
