"""Follows how each TLS context is set up, and reports that for every handshake that isn't HTTP's."""

from __future__ import annotations

import os
from weakref import WeakKeyDictionary

from .. import settings
from ..replace import replace
from .client_reports import file_of_roots, report_client
from .tunnel import name_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from ssl import MemoryBIO, SSLContext
    from typing import Any

_VERIFY_CRL_CHECK_LEAF = 4
# Where a ClientHello has its random bytes, by which the recorder knows it.
_RANDOM = slice(11, 43)


class _SetUp:
    def __init__(self) -> None:
        # Paths, and the content that was given in place of one.
        self.roots: list[str | bytes] = []
        self.has_certificate = False
        self.is_for_http = False


_set_ups: WeakKeyDictionary[SSLContext, _SetUp] = WeakKeyDictionary()


def follow_set_up(context_class: type) -> None:
    _after(context_class, "load_verify_locations", note_roots)
    _after(context_class, "load_cert_chain", _note_certificate)
    _after(context_class, "set_alpn_protocols", _note_protocols)


def note_roots(context: SSLContext, cafile: Any = None, capath: Any = None, cadata: Any = None) -> None:
    paths = [os.path.abspath(os.fsdecode(path)) for path in (cafile, capath) if path and path != settings.certificate]
    roots = _set_up(context).roots
    roots.extend(path for path in paths if path not in roots)
    if cadata:
        roots.append(cadata.encode() if isinstance(cadata, str) else bytes(cadata))


def report_socket(context: SSLContext, sock: Any) -> None:
    if connection := not _set_up(context).is_for_http and name_of(sock):
        _report(context, connection)


def report_at_handshake(context: SSLContext, wrapped: Any, outgoing: MemoryBIO) -> None:
    """An SSLObject knows of no socket, so the report is named after the first bytes that it writes."""

    def do_handshake() -> None:
        del wrapped.do_handshake
        try:
            wrapped.do_handshake()
        finally:
            hello = outgoing.read()
            outgoing.write(hello)
            _report(context, hello[_RANDOM].hex())

    if not _set_up(context).is_for_http:
        wrapped.do_handshake = do_handshake


def _report(context: SSLContext, connection: str) -> None:
    set_up = _set_up(context)
    policy: dict[str, object] = {}
    try:
        if set_up.has_certificate:
            policy["obstacle"] = "client-certificate"
        elif not context.verify_mode:
            policy["tolerates"] = "issuer"
        elif context.verify_flags & _VERIFY_CRL_CHECK_LEAF:
            policy["obstacle"] = "own-checks"
        else:
            if not context.check_hostname:
                policy["tolerates"] = "name"
            if set_up.roots != [settings.variables.get("SSL_CERT_FILE")]:
                policy["roots"] = [root if isinstance(root, str) else file_of_roots(root) for root in set_up.roots]
        report_client(connection, policy)
    except OSError:
        # The recorder then treats this client as one that nobody speaks for.
        return


def _set_up(context: SSLContext) -> _SetUp:
    return _set_ups.setdefault(context, _SetUp())


def _note_certificate(context: SSLContext, *_args: Any, **_kwargs: Any) -> None:
    _set_up(context).has_certificate = True


def _note_protocols(context: SSLContext, alpn_protocols: Any) -> None:
    _set_up(context).is_for_http = any(name in ("http/1.1", "h2") for name in alpn_protocols)


def _after(context_class: type, name: str, note: Callable[..., None]) -> None:
    native = getattr(context_class, name)

    def method(context: SSLContext, /, *args: Any, **kwargs: Any) -> None:
        native(context, *args, **kwargs)
        note(context, *args, **kwargs)

    replace(context_class, name, method)
