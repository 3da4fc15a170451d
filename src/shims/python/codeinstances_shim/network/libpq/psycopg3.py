"""psycopg 3, whose sync, async and pooled connections all begin in one generator."""

from __future__ import annotations

import os
import sys

from ...replace import replace
from .detour import Detour, as_meant, parameters_as_meant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import Any

    from .options import Options


def install(psycopg: Any) -> None:
    native = psycopg.generators.connect

    def probe(conninfo: str) -> tuple[Options, str, str, str]:
        failed = psycopg.pq.PGconn.connect_start(os.fsencode(conninfo))
        try:
            options = {os.fsdecode(one.keyword): os.fsdecode(one.val) for one in failed.info if one.val is not None}
            host, password = os.fsdecode(failed.host), os.fsdecode(failed.password)
            return options, host, password, os.fsdecode(failed.error_message)
        finally:
            failed.finish()

    def connect(conninfo: str, **kwargs: Any) -> Generator[Any, Any, Any]:
        detour = Detour(psycopg.conninfo.conninfo_to_dict(conninfo), probe, psycopg.OperationalError)
        while True:
            try:
                return (yield from native(detour.conninfo or conninfo, **kwargs))
            except psycopg.OperationalError as error:
                if not detour.goes_on_after(error):
                    raise

    _replace_everywhere("connect", native, connect)
    _hide_doors(psycopg.ConnectionInfo)
    if summarize := getattr(psycopg.pq.misc, "connection_summary", None):
        _replace_everywhere("connection_summary", summarize, lambda pgconn: summarize(_WithMeantPort(pgconn)))


def _replace_everywhere(name: str, native: object, replacement: object) -> None:
    """Which of psycopg's modules import a function by its name differs between releases."""
    for module_name, module in sys.modules.copy().items():
        if module_name.startswith("psycopg.") and getattr(module, name, None) is native:
            setattr(module, name, replacement)


class _WithMeantPort:
    """For the `repr` of connections and cursors, which programs log. A door's port differs on every run."""

    def __init__(self, pgconn: Any) -> None:
        self._pgconn = pgconn

    def __getattr__(self, name: str) -> Any:
        actual = getattr(self._pgconn, name)
        if name != "port":
            return actual
        return as_meant(os.fsdecode(self._pgconn.host), actual.decode(), "port", actual.decode()).encode()


def _hide_doors(info_class: Any) -> None:
    def door_of(info: Any) -> tuple[str, str]:
        return os.fsdecode(info.pgconn.host), os.fsdecode(info.pgconn.port)

    def hide(name: str) -> None:
        native = getattr(info_class, name)
        shown = property(lambda info: as_meant(*door_of(info), name, native.fget(info)), doc=native.__doc__)
        setattr(info_class, name, shown)

    native_parameters = info_class.get_parameters

    def get_parameters(info: Any) -> Options:
        return parameters_as_meant(native_parameters(info), *door_of(info), {"port": "5432"})

    for name in ("host", "hostaddr", "port"):
        hide(name)
    replace(info_class, "get_parameters", get_parameters)
