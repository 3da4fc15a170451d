"""Makes a scope of each request to an ASGI application. See https://asgi.readthedocs.io/en/latest/specs/www.html."""

from __future__ import annotations

import asyncio
import sys
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import quote

from ..check_in import warn
from . import journal
from .listeners import as_recorded
from .request import LONGEST_UNREAD_BODY, Request
from .scope import current, end_start_up

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

# The body that a failed request left unread has mostly arrived by now. Its client isn't kept waiting for the rest.
_UNREAD_BODY_SECONDS = 0.05
# The parts of a response that aren't kept. Each is taken out once it has been warned of.
_UNKEPT = {
    "http.response.pathsend": "a body that is sent with ASGI's pathsend",
    "http.response.zerocopysend": "a body that is sent with ASGI's zerocopysend",
    "http.response.trailers": "a response's ASGI trailers",
}


class Application:
    def __init__(self, app: Any) -> None:
        self.app = app

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__dict__["app"], name)

    async def __call__(self, facts: dict[str, Any], receive: Receive, send: Send) -> Any:
        if facts["type"] == "websocket" and not journal.inherited:
            end_start_up()
        if facts["type"] != "http" or journal.inherited:
            return await self.app(facts, receive, send)
        exchange = _Exchange(_begin(facts), receive, send)
        leave = exchange.request.enter()
        try:
            return await self.app(facts, exchange.receive, exchange.send)
        except Exception as error:
            exchange.request.fail(error)
            await exchange.read_rest()
            raise
        finally:
            leave()
            # Starlette leaves these here.
            exchange.request.routed(facts.get("path_params"))
            exchange.request.end()


def _begin(facts: dict[str, Any]) -> Request:
    facts["client"], facts["server"] = as_recorded(facts.get("client"), facts.get("server"))
    raw_path, root = facts.get("raw_path"), facts.get("root_path", "")
    path = raw_path.decode("latin-1") if raw_path else quote(facts["path"])
    # uvicorn puts its --root-path before the path that it was sent, and will again on replay.
    if root and "uvicorn" in sys.modules:
        path = path.removeprefix(root) or "/"
    query = facts.get("query_string", b"").decode("latin-1")
    host, port = facts.get("server") or ("", None)
    return Request(
        facts["method"],
        f"{path}?{query}" if query else path,
        facts.get("http_version", "1.1"),
        facts.get("scheme", "http"),
        _as_text(facts["headers"]),
        facts.get("client"),
        host if port is None else str(port),
    )


def _as_text(headers: Any) -> list[tuple[str, str]]:
    return [(_text(name), _text(value)) for name, value in headers]


def _text(value: Any) -> str:
    # What isn't bytes is for the server to refuse, in its own words.
    return bytes(value).decode("latin-1") if isinstance(value, (bytes, bytearray, memoryview)) else str(value)


class _Exchange:
    def __init__(self, request: Request, receive: Receive, send: Send) -> None:
        self.request = request
        self._receive = receive
        self._send = send
        self._read_ahead: deque[Message] = deque()
        self._readers = 0
        self._has_left = False
        self._has_answered = False

    async def receive(self) -> Message:
        return self._read_ahead.popleft() if self._read_ahead else await self._read()

    async def _read(self) -> Message:
        self._readers += 1
        try:
            message = await self._receive()
        finally:
            self._readers -= 1
        if message["type"] == "http.request":
            self.request.received(message.get("body", b""), is_last=not message.get("more_body"))
        elif not self._has_answered:
            self._has_left = True
        return message

    async def send(self, message: Message) -> None:
        kind = message.get("type")
        if kind == "http.response.start":
            if not isinstance(message.get("headers", ()), (list, tuple)):
                message = {**message, "headers": list(message["headers"])}
            if isinstance(message.get("status"), int) and message["status"] >= 500:
                await self.read_rest()
        # The server's access log is no part of the request's output.
        token = current.set(None)
        try:
            await self._send(message)
        finally:
            current.reset(token)
        # A server takes what is sent to a client that has left, and drops it.
        if self._has_left:
            return
        if kind in _UNKEPT:
            warn(f"{_UNKEPT.pop(kind)} can't be kept or compared")
        if kind == "http.response.start":
            self.request.answered(message["status"], _as_text(message.get("headers", ())))
        elif kind in ("http.response.body", "http.response.pathsend"):
            self._has_answered = not message.get("more_body")
            self.request.sent(message.get("body", b""), is_last=self._has_answered)

    async def read_rest(self) -> None:
        """Once it is mended, the handler of a failed request may well read the body that it didn't come to."""
        request = self.request
        if request.is_received or request.expects_continue or self._readers or not _is_on_asyncio():
            return
        try:
            await asyncio.wait_for(self._read_ahead_to_end(), _UNREAD_BODY_SECONDS)
        except asyncio.TimeoutError:
            return

    async def _read_ahead_to_end(self) -> None:
        limit = self.request.received_size + LONGEST_UNREAD_BODY
        while not self.request.is_received and self.request.received_size < limit:
            self._read_ahead.append(await self._read())
            if self._read_ahead[-1]["type"] != "http.request":
                return


def _is_on_asyncio() -> bool:
    return asyncio.events._get_running_loop() is not None
