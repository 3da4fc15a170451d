"""Marked tests among unmarked ones, with which they share connections and fixtures."""

import os
import socket
import subprocess
import threading
from urllib.parse import urlsplit

import httpx
import pytest
from seen import ORIGIN, see

client = httpx.Client(base_url=ORIGIN)
address = urlsplit(ORIGIN)
raw = socket.create_connection((address.hostname, address.port))
go_on = threading.Event()
stragglers = []


def ask_raw(path):
    raw.sendall(f"GET {path} HTTP/1.1\r\nHost: a\r\n\r\n".encode())
    return raw.recv(1000).decode().split()[-1]


@pytest.fixture(scope="session")
def login():
    return client.get("/login").text


@pytest.fixture(scope="session")
def unrecorded():
    client.get("/unrecorded")


def test_live_before(login):
    see(client.get("/live").text, ask_raw("/live"), subprocess.check_output("env"))


@pytest.mark.instance
def test_marked(login, unrecorded):
    def straggle():
        go_on.wait()
        try:
            stragglers.append(httpx.get(f"{ORIGIN}/straggler").status_code)
        except httpx.ConnectError:
            stragglers.append("refused")

    see(login, client.get("/marked").text)
    stragglers.append(threading.Thread(target=straggle))
    stragglers[0].start()


def test_live_after():
    go_on.set()
    stragglers[0].join()
    see(stragglers[1], client.get("/live").text, ask_raw("/live"), subprocess.check_output("env"))


@pytest.mark.skipif(not os.environ.get("SERVICE_API_KEY"), reason="no key")
def test_needs_key():
    pass
