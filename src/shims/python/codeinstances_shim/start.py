"""Installs each part of the shim."""

from __future__ import annotations

import os
import sys

from . import settings
from .check_in import check_in, warn
from .import_watcher import ImportWatcher

# Once the module on the left is imported, it goes to `install` in the part on the right.
PARTS = (
    ("os", "environment.own"),
    ("os", "environment.exec_calls"),
    ("subprocess", "environment.popen"),
    ("socket", "network.lookups"),
    ("socket", "network.sockets"),
    ("ssl", "network.trust"),
    ("asyncio.selector_events", "network.event_loops"),
    ("uvloop", "network.uvloop_connections"),
    ("uvloop", "environment.uvloop_children"),
    ("aiohttp.resolver", "network.aiohttp_resolver"),
    ("gevent.monkey", "network.gevent_fallback"),
)


def start() -> None:
    # A run inside another run can put a second copy of the shim on the path.
    if any(isinstance(finder, ImportWatcher) for finder in sys.meta_path):
        return
    settings.load(os.environ[settings.VARIABLE])
    check_in()
    sys.meta_path.insert(0, ImportWatcher({name for name, _ in PARTS}, _install_parts))


def _install_parts(name: str, module: object) -> None:
    for watched, part in PARTS:
        if watched == name:
            try:
                __import__(part, globals(), fromlist=["install"], level=1).install(module)
            except Exception as error:
                warn(f"Python's {name} module couldn't be hooked, so calls may be missed: {error!r}")
