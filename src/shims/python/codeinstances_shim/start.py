"""Installs each part of the shim."""

from __future__ import annotations

import os
import sys

from . import settings
from .check_in import check_in, warn
from .import_watcher import ImportWatcher
from .unmocked import shield_from_mocks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Once the module on the left is imported, it goes to `install` in the part on the right.
PARTS = (
    ("os", "environment.own"),
    ("os", "environment.exec_calls"),
    ("subprocess", "environment.popen"),
    ("socket", "network.lookups"),
    ("socket", "network.sockets"),
    ("ssl", "network.trust"),
    ("OpenSSL.SSL", "network.pyopenssl_trust"),
    ("asyncio.selector_events", "network.event_loops"),
    ("uvloop", "network.uvloop_connections"),
    ("uvloop", "environment.uvloop_children"),
    ("aiohttp.resolver", "network.aiohttp_resolver"),
    ("psycopg", "network.libpq.psycopg3"),
    ("psycopg2", "network.libpq.psycopg2"),
    ("gevent.monkey", "network.gevent_fallback"),
)
# These go in before the others, so that they are nearest to the system and see what the others have made of a call.
STARTED_PARTS = (("os", "environment.started"), ("subprocess", "environment.started"))
COMMAND_PARTS = (
    ("os", "commands.os_calls"),
    ("os", "commands.writes"),
    ("subprocess", "commands.popen"),
    ("uvloop", "commands.uvloop_commands"),
)
SEARCH_PARTS = (("shutil", "commands.searches"),)
VALUE_PARTS = (
    ("time", "values.hooks.time_module"),
    ("datetime", "values.hooks.datetime_module"),
    ("_time_machine", "values.hooks.time_travel"),
    ("os", "values.hooks.entropy"),
    ("os", "values.hooks.os_processes"),
    ("random", "values.hooks.random_module"),
    ("numpy.random.bit_generator", "values.hooks.numpy_seeds"),
    ("numpy.random", "values.hooks.numpy_global"),
    ("uuid", "values.hooks.uuids"),
    ("uuid_utils", "values.hooks.uuids"),
    ("fastuuid", "values.hooks.uuids"),
    ("tempfile", "values.hooks.temporary_names"),
    ("threading", "values.hooks.threads"),
    ("queue", "values.hooks.queues"),
    ("queue", "values.hooks.simple_queues"),
    ("asyncio.queues", "values.hooks.queues"),
    ("multiprocessing.queues", "values.hooks.process_queues"),
    ("concurrent.futures.thread", "values.hooks.thread_pools"),
    ("concurrent.futures.process", "values.hooks.process_pools"),
    ("multiprocessing.pool", "values.hooks.process_pools"),
    ("asyncio.base_events", "values.hooks.tasks"),
    ("uvloop", "values.hooks.tasks"),
    ("subprocess", "values.hooks.child_processes"),
    ("multiprocessing.util", "values.hooks.child_processes"),
    ("uvloop", "values.hooks.child_processes"),
    ("socket", "values.hooks.sends"),
    ("ssl", "values.hooks.sends"),
)
SCOPE_PARTS = (
    ("os", "scopes.process"),
    ("socket", "scopes.listeners"),
    ("socket", "scopes.sends"),
    ("ssl", "scopes.sends"),
    ("uvloop", "scopes.sends"),
    ("OpenSSL.SSL", "scopes.sends"),
    ("h2.connection", "scopes.http2"),
    ("mcp.shared.session", "scopes.mcp_sessions"),
    ("mcp.client.streamable_http", "scopes.mcp_sessions"),
    ("psycopg", "scopes.libpq"),
    ("psycopg2", "scopes.libpq"),
    ("threading", "scopes.work"),
    ("concurrent.futures.thread", "scopes.work"),
    ("asyncio.base_events", "scopes.work"),
    ("uvloop", "scopes.work"),
    ("subprocess", "scopes.commands"),
    ("uvloop", "scopes.commands"),
    ("flask.app", "scopes.frameworks"),
    ("werkzeug.routing", "scopes.frameworks"),
    ("django.urls.resolvers", "scopes.frameworks"),
    ("django.core.handlers.exception", "scopes.frameworks"),
    ("uvicorn", "scopes.servers.uvicorn"),
    ("gunicorn.app.base", "scopes.servers.gunicorn"),
    ("gunicorn.workers.base", "scopes.servers.gunicorn"),
    ("hypercorn.config", "scopes.servers.hypercorn"),
    ("hypercorn.run", "scopes.servers.hypercorn"),
    ("hypercorn.utils", "scopes.servers.hypercorn"),
    ("waitress.adjustments", "scopes.servers.socket_paths"),
    ("werkzeug.serving", "scopes.servers.socket_paths"),
    ("hypercorn.app_wrappers", "scopes.servers.others"),
    ("waitress.server", "scopes.servers.others"),
    ("werkzeug.serving", "scopes.servers.others"),
    ("wsgiref.simple_server", "scopes.servers.others"),
)


def start() -> None:
    # A run inside another run can put a second copy of the shim on the path.
    if any(isinstance(finder, ImportWatcher) for finder in sys.meta_path):
        return
    settings.load(os.environ[settings.VARIABLE])
    check_in()
    install_hooks()


def install_hooks() -> None:
    sys.meta_path.insert(0, ImportWatcher({name for name, _ in _parts()}, _execute, _install_parts))
    if settings.sources:
        from .sources import report_sources

        shield_from_mocks()
        report_sources()


def _parts() -> tuple[tuple[str, str], ...]:
    groups = (
        (STARTED_PARTS, settings.started and not settings.tools),
        (COMMAND_PARTS, settings.tools),
        (SEARCH_PARTS, settings.tools and settings.values),
        (PARTS, True),
        (VALUE_PARTS, settings.values),
        (SCOPE_PARTS, settings.scopes),
    )
    return tuple(part for parts, is_wanted in groups if is_wanted for part in parts)


def _execute(name: str, run_module: Callable[[], object]) -> object:
    if name != "_time_machine":
        return run_module()
    from .values.hooks.time_travel import call_with_originals

    return call_with_originals(run_module)


def _install_parts(name: str, module: object) -> None:
    for watched, part in _parts():
        if watched == name:
            try:
                hooks = __import__(part, globals(), fromlist=["install"], level=1)
                shield_from_mocks()
                hooks.install(module)
            except Exception as error:
                warn(f"Python's {name} module couldn't be hooked, so calls may be missed: {error!r}")
