"""Adds the run's authority to whatever a pyOpenSSL client trusts."""

from __future__ import annotations

from typing import Any
from weakref import WeakSet

from .. import settings
from ..check_in import warn
from ..replace import replace

_trusting: WeakSet[Any] = WeakSet()


def install(module: Any) -> None:
    # A connection becomes a client through one of these. A server's roots say whom it lets in, and stay as they are.
    for name in ("set_connect_state", "connect", "connect_ex"):
        _trust_before(module.Connection, name)


def _trust_before(connection_class: type, name: str) -> None:
    native = getattr(connection_class, name)

    def become_client(connection: Any, /, *args: Any, **kwargs: Any) -> Any:
        try:
            _trust(connection.get_context())
        except Exception as error:
            if not settings.released():
                warn(f"pyOpenSSL couldn't load the run's certificate authority: {error!r}")
        return native(connection, *args, **kwargs)

    replace(connection_class, name, become_client)


def _trust(context: Any) -> None:
    if context not in _trusting and not settings.is_idle():
        # Through the store, because newer releases refuse `load_verify_locations` once a context has a connection.
        context.get_cert_store().load_locations(settings.certificate)
        _trusting.add(context)
