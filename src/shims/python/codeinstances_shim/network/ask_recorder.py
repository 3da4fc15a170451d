"""A request to the recorder itself."""

from __future__ import annotations

import _socket

from .. import settings


def escaped(text: str) -> str:
    letters = text.encode(errors="surrogateescape").decode("latin-1")
    return "".join(one if one.isascii() and (one.isalnum() or one in ".-_") else f"%{ord(one):02X}" for one in letters)


def ask_recorder(path: str, parameter: str, value: str, /, **more: str) -> bytes:
    """The body of its answer."""
    query = "&".join(f"{name}={escaped(text)}" for name, text in {parameter: value, **more}.items())
    request = (
        f"GET /{path}?{query} HTTP/1.1\r\nHost: {settings.proxy[0]}:{settings.proxy[1]}\r\n"
        f"Proxy-Authorization: {settings.authorization}\r\nConnection: close\r\n\r\n"
    )
    connection = _socket.socket()
    try:
        # The program's setdefaulttimeout is for its own sockets.
        connection.settimeout(None)
        connection.connect(settings.proxy)
        connection.sendall(request.encode())
        answer = b"".join(iter(lambda: connection.recv(65536), b""))
    finally:
        connection.close()
    return answer.partition(b"\r\n\r\n")[2]
