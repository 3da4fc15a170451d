"""Makes a scope of each request to a WSGI application. See https://peps.python.org/pep-3333/."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sized
from typing import Any
from urllib.parse import quote

from . import journal
from .listeners import as_recorded
from .request import LONGEST_UNREAD_BODY, Request
from .scope import end_start_up

_READERS = ("read", "read1", "readline", "readlines", "readinto")


class Application:
    def __init__(self, app: Any) -> None:
        self._app = app

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__dict__["_app"], name)

    def __call__(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Any:
        if journal.inherited:
            return self._app(environ, start_response)
        if environ.get("HTTP_UPGRADE", "").lower() == "websocket":
            end_start_up()
            return self._app(environ, start_response)
        request = _begin(environ)
        body = environ["wsgi.input"] = _Input(environ["wsgi.input"], request)
        exchange = _Exchange(request, body, start_response)
        try:
            result = request.run(self._app, environ, exchange.start_response)
        except BaseException as error:
            exchange.fail(error)
            request.end()
            raise
        # Some servers work out Content-Length where the result has a length of one.
        return (_SizedResult if isinstance(result, Sized) else _Result)(result, exchange)


def _begin(environ: dict[str, Any]) -> Request:
    client, _ = as_recorded((environ.get("REMOTE_ADDR", ""), environ.get("REMOTE_PORT", 0)), None)
    if "REMOTE_ADDR" in environ:
        environ["REMOTE_ADDR"] = client[0]
    path = quote((environ.get("SCRIPT_NAME", "") + environ.get("PATH_INFO", "")).encode("latin-1", "replace"))
    query = environ.get("QUERY_STRING")
    # wsgiref fills the type in where the client gave none, and adds the process's own variables.
    names = [name for name in environ if name.startswith("HTTP_") and not name.endswith("_PROXY")]
    names += [name for name in ("CONTENT_TYPE", "CONTENT_LENGTH") if environ.get(name) and f"HTTP_{name}" not in names]
    connection = environ.get("gunicorn.socket") or environ.get("werkzeug.socket")
    # gunicorn takes the scheme from a proxy's header, but a replay has to speak what the socket does.
    scheme = ("https" if hasattr(connection, "cipher") else "http") if connection else environ["wsgi.url_scheme"]
    address = connection.getsockname() if connection else (None, environ.get("SERVER_PORT", ""))
    return Request(
        environ["REQUEST_METHOD"],
        environ.get("RAW_URI") or environ.get("REQUEST_URI") or (f"{path}?{query}" if query else path),
        environ.get("SERVER_PROTOCOL", "").removeprefix("HTTP/"),
        scheme,
        [(name.removeprefix("HTTP_").replace("_", "-").title(), str(environ[name])) for name in names],
        client,
        str(address[1] if isinstance(address, tuple) else address),
    )


class _Input:
    def __init__(self, stream: Any, request: Request) -> None:
        self._stream = stream
        self._request = request

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._stream, name)
        if name not in _READERS:
            return member

        def read(*args: Any, **kwargs: Any) -> Any:
            result = member(*args, **kwargs)
            if name == "readinto":
                data = bytes(memoryview(args[0])[: result or 0])
            else:
                data = b"".join(result) if name == "readlines" else result or b""
            asks_for_all = name == "read" and args in ((), (None,), (-1,)) and not kwargs
            is_over = asks_for_all or (not data and args != (0,))
            # A body that ends before its stated length was broken off.
            self._request.received(data, is_last=is_over and self._request.size is None)
            return result

        return read

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.readline, b"")

    def read_rest(self) -> None:
        """Once it is mended, the handler of a failed request may well read the body that it didn't come to."""
        request = self._request
        rest = (request.size or 0) - request.received_size
        if 0 < rest <= LONGEST_UNREAD_BODY and not request.expects_continue:
            try:
                self.read(rest)
            except Exception:
                # The client has left, and the server will find that out for itself.
                return


class _Exchange:
    def __init__(self, request: Request, body: _Input, start_response: Callable[..., Any]) -> None:
        self.request = request
        self.body = body
        self._start_response = start_response
        # An application may replace its head until the first of the body is sent.
        self._head: tuple[str, list[tuple[str, str]]] | None = None
        self._length = ""
        self._is_whole = False

    def start_response(self, status: str, headers: Any, *more: Any, **named: Any) -> Callable[[bytes], Any]:
        own = [(str(name), str(value)) for name, value in headers] if isinstance(headers, list) else []
        native = self._start_response(status, headers, *more, **named)
        self._head = (status, own)

        def write(data: bytes) -> Any:
            self.sent(data, is_last=False)
            return native(data)

        return write

    def sent(self, data: bytes, is_last: bool) -> None:
        """The end is told before the last bytes go out, since the server may be stopped once the client has them."""
        if self._is_whole:
            return
        if self._head and not self.request.status and (data or is_last):
            code = self._head[0][:3]
            self.request.answered(int(code) if code.isdigit() else 500, self._head[1])
            self._length = next((value for name, value in self._head[1] if name.lower() == "content-length"), "")
        is_full = isinstance(data, bytes) and str(self.request.sent_size + len(data)) == self._length
        self._is_whole = (is_last or is_full) and self.request.status > 0
        self.request.sent(data, self._is_whole)

    def fail(self, error: BaseException) -> None:
        self.request.fail(error)
        # Anything else ends the process, as gunicorn does with a worker that has timed out.
        if isinstance(error, Exception):
            self.body.read_rest()


class _Result:
    def __init__(self, result: Any, exchange: _Exchange) -> None:
        self._result = result
        self._exchange = exchange
        self._pieces: Iterator[bytes] | None = None
        self._count = 0

    def __iter__(self) -> Iterator[bytes]:
        return self

    def __next__(self) -> bytes:
        exchange = self._exchange
        try:
            if self._pieces is None:
                self._pieces = exchange.request.run(iter, self._result)
            piece: bytes = exchange.request.run(next, self._pieces)
        except StopIteration:
            exchange.sent(b"", is_last=True)
            raise
        except BaseException as error:
            exchange.fail(error)
            raise
        self._count += 1
        exchange.sent(piece, is_last=type(self._result) in (list, tuple) and self._count == len(self._result))
        return piece

    def close(self) -> None:
        request = self._exchange.request
        try:
            if hasattr(self._result, "close"):
                request.run(self._result.close)
        finally:
            if request.status >= 500:
                self._exchange.body.read_rest()
            request.end()


class _SizedResult(_Result):
    def __len__(self) -> int:
        return len(self._result)
