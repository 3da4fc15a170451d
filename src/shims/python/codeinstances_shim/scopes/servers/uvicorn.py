"""uvicorn, by itself or as gunicorn's worker."""

from __future__ import annotations

import sys
from typing import Any

from ...replace import replace
from ..asgi import Application
from ..listeners import IS_REPLAYED, moved_path
from ..scope import begin_worker


def install(uvicorn: Any) -> None:
    native_init, native_load, native_run = uvicorn.Config.__init__, uvicorn.Config.load, uvicorn.Server.run

    def init(config: Any, /, *args: Any, **kwargs: Any) -> None:
        native_init(config, *args, **kwargs)
        if config.uds:
            config.uds = moved_path(str(config.uds))

    def load(config: Any) -> None:
        native_load(config)
        config.loaded_app = Application(config.loaded_app)

    def run(server: Any, /, *args: Any, **kwargs: Any) -> Any:
        # uvicorn starts its workers with multiprocessing, and hands them their sockets.
        if (args or kwargs.get("sockets")) and sys.modules["multiprocessing"].parent_process():
            begin_worker()
        return native_run(server, *args, **kwargs)

    replace(uvicorn.Config, "load", load)
    replace(uvicorn.Server, "run", run)
    if IS_REPLAYED:
        replace(uvicorn.Config, "__init__", init)
        _start_one_worker(uvicorn.supervisors.Multiprocess)


def _start_one_worker(supervisor_class: Any) -> None:
    native = supervisor_class.run

    def run(supervisor: Any) -> Any:
        supervisor.processes_num = 1
        return native(supervisor)

    replace(supervisor_class, "run", run)
