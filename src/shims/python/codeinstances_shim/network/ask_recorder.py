"""A request to the recorder itself."""

from __future__ import annotations

import _socket

from .. import settings


def ask_recorder(path: str, parameter: str, value: str) -> bytes:
    """The body of its answer."""
    query = "".join(letter if letter.isalnum() or letter in ".-_" else f"%{ord(letter):02X}" for letter in value)
    request = (
        f"GET /{path}?{parameter}={query} HTTP/1.1\r\nHost: {settings.proxy[0]}:{settings.proxy[1]}\r\n"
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
