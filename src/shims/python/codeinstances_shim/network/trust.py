"""Adds the run's authority to whatever a TLS client trusts."""

from __future__ import annotations

import os
from weakref import WeakSet

from .. import settings
from ..check_in import warn
from ..replace import replace
from .tls_policy import follow_set_up, note_roots, report_at_handshake, report_socket

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ssl import DefaultVerifyPaths, SSLContext
    from typing import Any

_trusting: WeakSet[SSLContext] = WeakSet()


def install(ssl: Any) -> None:
    _trust_before(ssl.SSLContext, "wrap_socket", server_side_position=1)
    _trust_before(ssl.SSLContext, "wrap_bio", server_side_position=2)
    follow_set_up(ssl.SSLContext)
    _follow_own_roots(ssl.SSLContext, ssl.get_default_verify_paths())


def forget_authority() -> None:
    _trusting.clear()


def _trust_before(context_class: type, name: str, server_side_position: int) -> None:
    native = getattr(context_class, name)

    def wrap(context: SSLContext, /, *args: Any, **kwargs: Any) -> Any:
        if settings.is_idle():
            return native(context, *args, **kwargs)
        server_side = args[server_side_position] if len(args) > server_side_position else kwargs.get("server_side")
        if not server_side and context not in _trusting:
            try:
                context.load_verify_locations(settings.certificate)
                _trusting.add(context)
            except OSError as error:
                warn(f"Python couldn't load the run's certificate authority: {error!r}")
        if not server_side and name == "wrap_socket":
            report_socket(context, args[0] if args else kwargs.get("sock"))
        wrapped = native(context, *args, **kwargs)
        if not server_side and name == "wrap_bio":
            report_at_handshake(context, wrapped, args[1] if len(args) > 1 else kwargs["outgoing"])
        return wrapped

    replace(context_class, name, wrap)


def _follow_own_roots(context_class: type[SSLContext], paths: DefaultVerifyPaths) -> None:
    """The real SSL_CERT_FILE stays ours, so OpenSSL doesn't see one that the program sets in `os.environ`."""
    native = context_class.set_default_verify_paths

    def set_default_verify_paths(context: SSLContext, /) -> None:
        own = os.environ.get("SSL_CERT_FILE")
        if not own or own == settings.variables.get("SSL_CERT_FILE"):
            note_roots(context, settings.variables.get("SSL_CERT_FILE"))
            return native(context)
        for place in ((own, None), (None, os.environ.get(paths.openssl_capath_env, paths.openssl_capath))):
            try:
                context.load_verify_locations(*place)
            except OSError:
                # OpenSSL passes over a default that it can't read, too.
                continue

    replace(context_class, "set_default_verify_paths", set_default_verify_paths)
