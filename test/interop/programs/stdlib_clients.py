"""Fetches /CLIENT from each origin with the standard library. Usage: stdlib_clients.py ORIGIN..."""

import asyncio
import http.client
import json
import select
import socket
import ssl
import sys
import urllib.request
from urllib.parse import urlsplit


def request(url):
    return f"GET {url.path} HTTP/1.1\r\nHost: {url.netloc}\r\n\r\n".encode()


def exchange(sock, url):
    if url.scheme == "https" and not isinstance(sock, ssl.SSLSocket):
        sock = ssl.create_default_context().wrap_socket(sock, server_hostname=url.hostname)
    with sock:
        assert sock.getpeername()[1] == url.port, sock.getpeername()
        sock.sendall(request(url))
        response = http.client.HTTPResponse(sock)
        response.begin()
        return response.read().decode()


def with_urllib(url):
    return urllib.request.urlopen(url.geturl()).read().decode()


def with_http_client(url):
    connection = (http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection)(url.netloc)
    connection.request("GET", url.path)
    return connection.getresponse().read().decode()


def with_unconnected_tls(url):
    sock = socket.socket()
    if url.scheme == "https":
        # This context trusts nobody.
        sock = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_socket(sock, server_hostname=url.hostname)
    sock.connect((url.hostname, url.port))
    return exchange(sock, url)


def with_non_blocking(url):
    sock = socket.socket()
    sock.setblocking(False)
    sock.connect_ex((socket.gethostbyname(url.hostname), url.port))
    select.select([], [sock], [])
    assert sock.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR) == 0
    sock.settimeout(30)
    return exchange(sock, url)


def with_copied_address(url):
    address, port = socket.getaddrinfo(url.hostname, url.port, socket.AF_INET)[0][4]
    return exchange(socket.create_connection((address.encode().decode(), port)), url)


def with_asyncio(url):
    async def fetch():
        reader, writer = await asyncio.open_connection(url.hostname, url.port, ssl=url.scheme == "https" or None)
        assert writer.get_extra_info("peername")[1] == url.port
        writer.write(request(url))
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(head.lower().split(b"content-length:")[1].split()[0]))
        writer.close()
        return body.decode()

    return asyncio.run(fetch())


for origin in sys.argv[1:]:
    for client in (
        with_urllib,
        with_http_client,
        with_unconnected_tls,
        with_non_blocking,
        with_copied_address,
        with_asyncio,
    ):
        url = f"{origin}/{client.__name__}"
        print(json.dumps([url, client(urlsplit(url))]))
