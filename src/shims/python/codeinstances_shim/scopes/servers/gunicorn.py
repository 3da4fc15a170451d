"""gunicorn, with any of its workers."""

from __future__ import annotations

from typing import Any

from ...replace import replace
from ..listeners import IS_REPLAYED, moved_bind
from ..scope import begin_worker

# A replay starts one worker, stays in the foreground, and leaves a running copy's files alone.
_FOR_REPLAY = {"workers": 1, "daemon": False, "pidfile": None, "control_socket_disable": True}


def install(module: Any) -> None:
    if module.__name__ == "gunicorn.workers.base":
        _follow_workers(module.Worker)
    elif module.__name__ == "gunicorn.app.base" and IS_REPLAYED:
        _change_settings(module.BaseApplication)


def _follow_workers(worker_class: Any) -> None:
    native_init, native_load = worker_class.init_process, worker_class.load_wsgi

    def init_process(worker: Any) -> Any:
        begin_worker()
        return native_init(worker)

    def load_wsgi(worker: Any) -> None:
        native_load(worker)
        bases = {base.__name__ for base in type(worker).__mro__}
        if bases & {"SyncWorker", "ThreadWorker", "AsyncWorker"}:
            from ..wsgi import Application

            worker.wsgi = Application(worker.wsgi)

    replace(worker_class, "init_process", init_process)
    replace(worker_class, "load_wsgi", load_wsgi)


def _change_settings(application_class: Any) -> None:
    native = application_class.do_load_config

    def do_load_config(application: Any) -> None:
        native(application)
        config = application.cfg
        for name, value in _FOR_REPLAY.items():
            if name in config.settings:
                config.set(name, value)
        config.set("bind", [moved_bind(address) for address in config.bind])

    replace(application_class, "do_load_config", do_load_config)
