"""psycopg2, which shows nothing of a connection that failed. So its libpq is asked directly."""

from __future__ import annotations

import ctypes
import os

from ...replace import set_member
from .detour import Detour, as_meant, parameters_as_meant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .options import Options, Probe


class _Option(ctypes.Structure):
    """libpq's PQconninfoOption."""

    _fields_ = (
        *((name, ctypes.c_char_p) for name in ("keyword", "envvar", "compiled", "val", "label", "dispchar")),
        ("dispsize", ctypes.c_int),
    )


def install(psycopg2: Any) -> None:
    native, extensions = psycopg2._connect, psycopg2.extensions
    probe = _probe_with(ctypes.CDLL(psycopg2._psycopg.__file__))
    # By the text that a connection shows: what the program wrote, with its password hidden as psycopg2 hides it.
    written: dict[str, str] = {}
    native_dsn = extensions.connection.dsn

    def connect(dsn: str, **kwargs: Any) -> Any:
        given = extensions.parse_dsn(dsn)
        detour = Detour(given, probe, psycopg2.OperationalError)
        while True:
            try:
                connection = native(detour.conninfo or dsn, **kwargs)
                break
            except psycopg2.OperationalError as error:
                if not detour.goes_on_after(error):
                    raise
        if detour.conninfo and isinstance(connection, extensions.connection):
            shown = extensions.make_dsn(**{**given, "password": "xxx"}) if "password" in given else dsn
            written[native_dsn.__get__(connection)] = shown
        return connection

    def dsn(connection: Any) -> str:
        actual: str = native_dsn.__get__(connection)
        return written.get(actual, actual)

    psycopg2._connect = connect
    set_member(extensions.connection, "dsn", property(dsn))
    _hide_doors(extensions.connection, extensions.ConnectionInfo)


def _hide_doors(connection_class: Any, info_class: Any) -> None:
    host, port, parameters = info_class.host, info_class.port, info_class.dsn_parameters

    def door_of(info: Any) -> tuple[str, int]:
        return host.__get__(info), port.__get__(info)

    def shown_parameters(info: Any) -> Options:
        return parameters_as_meant(parameters.__get__(info), *door_of(info), {})

    set_member(info_class, "host", property(lambda info: as_meant(*door_of(info), "host", host.__get__(info))))
    set_member(info_class, "port", property(lambda info: as_meant(*door_of(info), "port", port.__get__(info))))
    set_member(info_class, "dsn_parameters", property(shown_parameters))
    set_member(connection_class, "get_dsn_parameters", lambda connection: shown_parameters(connection.info))


def _probe_with(libpq: ctypes.CDLL) -> Probe:
    def call(name: str, result: Any, argument: Any) -> Any:
        function = libpq[name]
        function.restype = result
        return function(argument)

    def probe(conninfo: str) -> tuple[Options, str, str, str]:
        failed = ctypes.c_void_p(call("PQconnectStart", ctypes.c_void_p, os.fsencode(conninfo)))
        listed = call("PQconninfo", ctypes.POINTER(_Option), failed)
        options: Options = {}
        for option in listed:
            if option.keyword is None:
                break
            if option.val is not None:
                options[os.fsdecode(option.keyword)] = os.fsdecode(option.val)
        host, password, error = (
            os.fsdecode(call(name, ctypes.c_char_p, failed) or b"") for name in ("PQhost", "PQpass", "PQerrorMessage")
        )
        call("PQconninfoFree", None, listed)
        call("PQfinish", None, failed)
        return options, host, password, error

    return probe
