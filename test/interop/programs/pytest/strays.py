"""Calls that the shim can't lead to the proxy."""

import _socket
import atexit
import os
import socket
from contextlib import suppress
from urllib.parse import urlsplit
from urllib.request import urlopen

import psycopg
import pytest
from seen import ORIGIN, see

pytestmark = pytest.mark.instance

SOCKET, UDP = os.environ["SOCKET"], ("127.0.0.1", int(os.environ["UDP_PORT"]))

urlopen(f"{ORIGIN}/import").read()
with suppress(psycopg.OperationalError):
    psycopg.connect(host="127.0.0.1", port=os.environ["DATABASE_PORT"])
early = socket.socket(socket.AF_UNIX)
early.connect(SOCKET)


@atexit.register
def flush():
    with suppress(OSError):
        urlopen(f"{ORIGIN}/exit").read()


def get(sock, path, address=None):
    with suppress(OSError):
        if address:
            sock.connect(address)
        sock.sendall(f"GET {path} HTTP/1.0\r\n\r\n".encode())
        sock.recv(100)
    sock.close()


def test_udp():
    with socket.socket(type=socket.SOCK_DGRAM) as sock:
        assert sock.sendto(b"sendto", UDP) == 6
        assert sock.sendmsg([b"send", b"msg"], [], 0, UDP) == 7
        sock.connect(UDP)
        assert sock.send(b"send") == 4


def test_unix(monkeypatch):
    monkeypatch.setattr(os, "getpid", lambda: 1)
    get(socket.socket(socket.AF_UNIX), "/unix", SOCKET)


def test_early():
    get(early, "/early")


def test_bare():
    get(_socket.socket(), "/bare", ("127.0.0.1", urlsplit(ORIGIN).port))


@pytest.mark.instance(allow=SOCKET)
def test_allowed():
    get(socket.socket(socket.AF_UNIX), "/allowed", SOCKET)


def test_own():
    with socket.socket(socket.AF_UNIX) as server, socket.socket(socket.AF_UNIX) as client:
        server.bind("own.sock")
        server.listen()
        client.connect("own.sock")
        client.sendall(b"own")
        with server.accept()[0] as accepted:
            see(accepted.recv(3))
    os.remove("own.sock")
