"""Follows each stream of h2, on which httpx and grpclib build. Any one task may send the frames of all the others."""

from __future__ import annotations

from typing import Any

from ..replace import replace
from .scope import owner
from .sends import outgoing_streams

_UNSENT = "_codeinstances_streams"


def install(module: Any) -> None:
    native_headers, native_data = module.H2Connection.send_headers, module.H2Connection.data_to_send

    def send_headers(connection: Any, stream_id: int, *args: Any, **kwargs: Any) -> Any:
        if connection.config.client_side and stream_id > connection.highest_outbound_stream_id:
            # Noted first, since another thread may take the frame as soon as it is there.
            vars(connection).setdefault(_UNSENT, []).append((stream_id, owner()))
        return native_headers(connection, stream_id, *args, **kwargs)

    def data_to_send(connection: Any, /, *args: Any, **kwargs: Any) -> Any:
        data = native_data(connection, *args, **kwargs)
        if data and (unsent := vars(connection).get(_UNSENT)):
            outgoing_streams.set([unsent.pop(0) for _ in range(len(unsent))])
        return data

    replace(module.H2Connection, "send_headers", send_headers)
    replace(module.H2Connection, "data_to_send", data_to_send)
