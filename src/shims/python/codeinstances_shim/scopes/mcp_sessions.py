"""Follows each request of the MCP SDK, whose sessions send from tasks of their own and are shared by all callers."""

from __future__ import annotations

from typing import Any

from ..replace import replace
from . import journal
from .scope import UNKNOWN, current, owner

_CREATOR, _SCOPE = "_codeinstances_creator", "_codeinstances_scope"

# By name, whose the requests are that are under way. Each of a program's sessions counts its ids from 0.
_waiting: dict[str, list[str]] = {}


def install(module: Any) -> None:
    if module.__name__ == "mcp.shared.session":
        _claim_requests(module.BaseSession)
        _mark_messages(module.SessionMessage)
    else:
        _post_in_scope(module.StreamableHTTPTransport)


def _claim_requests(session_class: Any) -> None:
    """For a server on stdio. Whoever makes the session has started that server too."""
    native_init, native_send = session_class.__init__, session_class.send_request

    def init(session: Any, /, *args: Any, **kwargs: Any) -> None:
        vars(session)[_CREATOR] = owner()
        native_init(session, *args, **kwargs)

    async def send_request(session: Any, /, *args: Any, **kwargs: Any) -> Any:
        request = args[0] if args else kwargs.get("request")
        tool = getattr(getattr(getattr(request, "root", request), "params", None), "name", "")
        name, sender = f"rpc-{vars(session).get(_CREATOR)}-{getattr(session, '_request_id', '')}-{tool}", owner()
        senders = _waiting.setdefault(name, [])
        senders.append(sender)
        journal.write(sender if set(senders) == {sender} else UNKNOWN, "sends", {"connection": name})
        try:
            return await native_send(session, *args, **kwargs)
        finally:
            senders.remove(sender)
            if not senders:
                _waiting.pop(name, None)

    replace(session_class, "__init__", init)
    replace(session_class, "send_request", send_request)


def _mark_messages(message_class: Any) -> None:
    native = message_class.__init__

    def init(message: Any, /, *args: Any, **kwargs: Any) -> None:
        native(message, *args, **kwargs)
        vars(message)[_SCOPE] = current.get()

    replace(message_class, "__init__", init)


def _post_in_scope(transport_class: Any) -> None:
    native = transport_class._handle_post_request

    async def handle_post_request(transport: Any, context: Any) -> Any:
        token = current.set(vars(context.session_message).get(_SCOPE))
        try:
            return await native(transport, context)
        finally:
            current.reset(token)

    replace(transport_class, "_handle_post_request", handle_post_request)
